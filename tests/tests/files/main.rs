//! The files that users bring.

mod gltf;
mod pose;
mod scene;
