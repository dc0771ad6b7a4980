//! The built commands, run as a user would.

mod filter;
mod opencl;
mod render;
mod window;
