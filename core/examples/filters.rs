//! Blurs the left half of an image, on threads that the program supplies.

use ghostlight_core::image::{Channels, Filter, Image, ImageMut};
use ghostlight_core::{Cpu, Error, Executor, frame::Size};

/// An engine would hand the workers to its job system.
struct Threads;

impl Executor for Threads {
    fn threads(&self) -> usize {
        4
    }
    fn run(&self, count: usize, worker: &(dyn Fn() + Sync)) {
        std::thread::scope(|scope| (0..count).for_each(|_| drop(scope.spawn(worker))));
    }
}

fn main() -> Result<(), Error> {
    let stripes: Vec<u8> = (0..1024 * 512).map(|at| [0, 200][at % 2]).collect();
    let (mut result, half, filter) =
        (stripes.clone(), Size::new(512, 512)?, Filter::Gaussian { sigma: 3.0 });
    let source = Image::with_stride(&stripes, half, Channels::One, 1024)?;
    let mut scratch = vec![0; Threads.threads() * filter.scratch_len(source.layout())?];
    filter.apply(
        Cpu::new(&Threads),
        source,
        &mut ImageMut::with_stride(&mut result, half, Channels::One, 1024)?,
        &mut scratch,
    )?;
    assert_eq!([result[101], result[601]], [100, 200]);
    println!("{:?}", &result[506..518]);
    Ok(())
}
