//! The core against independent references: float64, brute force and published answers.

mod bvh;
mod image;
mod math;
mod mesh;
mod primitives;
mod probes;
mod raster;
mod sh;
mod shading;
mod sky;
