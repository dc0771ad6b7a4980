//! The files that users bring.

mod gltf;
mod scene;
