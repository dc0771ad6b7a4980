//! The files that users bring.

mod fuzz;
mod gltf;
mod pose;
mod scene;
