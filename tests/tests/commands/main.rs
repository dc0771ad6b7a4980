//! The built commands, run as a user would.

mod bench;
mod filter;
mod limits;
mod opencl;
mod path;
mod render;
mod sh;
mod window;
