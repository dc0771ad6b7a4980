//! The built commands, run as a user would.

mod opencl;
mod render;
mod window;
