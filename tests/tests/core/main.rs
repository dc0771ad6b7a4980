//! The core against independent references: float64, brute force and published answers.

mod broad_phase;
mod bvh;
mod image;
mod math;
mod mesh;
mod path;
mod physics;
mod primitives;
mod probes;
mod raster;
mod sh;
mod shading;
mod sky;
