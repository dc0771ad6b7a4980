//! The mirror of [`ghostlight_core::image`]. Images are buffers whose rows have no gaps.

mod box_blur;
mod gaussian;

use crate::launch::{Arg, Items, value};
use crate::program::{Module, sources};
use crate::{Buffer, Gpu, Result};
use bytemuck::{Pod, Zeroable};
use ghostlight_core::Error as InputError;
use ghostlight_core::image::{Filter, GaussianPlan, Layout, Transfer, Warp};

const POINT: Module = Module::new(
    "the pixel filters",
    sources!("image/sample.cl", "image/point.cl", "image/warp.cl"),
    &[],
);

/// `gl_shape`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Shape {
    width: u32,
    height: u32,
}

/// One call's images.
#[derive(Clone, Copy)]
struct Pass<'a> {
    gpu: &'a Gpu,
    layout: Layout,
    source: Arg<'a>,
    target: Arg<'a>,
}

impl Pass<'_> {
    fn width(&self) -> usize {
        self.layout.size.width() as usize
    }

    fn height(&self) -> usize {
        self.layout.size.height() as usize
    }

    fn shape(&self) -> Shape {
        Shape { width: self.layout.size.width(), height: self.layout.size.height() }
    }

    /// A module built for the source's depth and channels, and for one more choice of its own.
    fn module(&self, module: Module, choice: bool) -> Module {
        let Layout { channels, depth, .. } = self.layout;
        module.variant(
            depth as u32
                | (channels.count() as u32) << 2
                | u32::from(channels.has_alpha()) << 5
                | u32::from(choice) << 6,
        )
    }
}

/// Runs filters on a device, and keeps their working memory from call to call.
pub struct Filters {
    gpu: Gpu,
    scratch: [Buffer<u8>; 2],
    gaussian: gaussian::Tables,
}

impl Filters {
    /// Allocates nothing of size until it is used.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            scratch: [Buffer::new(gpu, 0)?, Buffer::new(gpu, 0)?],
            gaussian: gaussian::Tables::new(gpu)?,
        })
    }

    /// Queues a filter. Each buffer holds exactly the bytes of its layout, in any element type.
    pub fn apply<S: Pod, T: Pod>(
        &mut self,
        filter: &Filter,
        (source, layout): (&Buffer<S>, Layout),
        (target, target_layout): (&mut Buffer<T>, Layout),
    ) -> Result<()> {
        filter.check(layout, target_layout)?;
        InputError::require_len(
            "the source, in bytes,",
            source.len() * size_of::<S>(),
            layout.bytes(),
        )?;
        InputError::require_len(
            "the target, in bytes,",
            target.len() * size_of::<T>(),
            target_layout.bytes(),
        )?;
        let pass = Pass { gpu: &self.gpu, layout, source: source.arg(), target: target.arg() };
        let (module, shape, size) = (pass.module(POINT, false), pass.shape(), target_layout.size);
        let each_pixel = |kernel, setting: Arg<'_>| {
            let (items, width) =
                (Items::grid(size.width() as usize, size.height() as usize), size.width());
            pass.gpu.launch(
                &module,
                kernel,
                items,
                &[pass.source, value(&shape), setting, pass.target, value(&width)],
            )
        };
        let convert = |transfer: Transfer| {
            each_pixel("gl_convert", value(&(transfer as u32 | (target_layout.depth as u32) << 2)))
        };
        match *filter {
            Filter::Invert => {
                let count = layout.bytes().div_ceil(16) as u32;
                let items = Items::part(0..count as usize, 256);
                pass.gpu.launch(
                    &module,
                    "gl_invert",
                    items,
                    &[pass.source, value(&count), pass.target],
                )
            }
            Filter::Box { width } => box_blur::blur(pass, width, &mut self.scratch),
            Filter::Gaussian { sigma } => match GaussianPlan::new(layout, sigma)? {
                Some(plan) => self.gaussian.blur(pass, sigma, &plan, &mut self.scratch),
                None => convert(Transfer::Keep),
            },
            Filter::Rotate { angle, center, sampling } => each_pixel(
                "gl_warp_image",
                value(&Warp::rotation(layout.size, size, angle, center, sampling)),
            ),
            Filter::Resize(sampling) => {
                each_pixel("gl_warp_image", value(&Warp::resizing(layout.size, size, sampling)))
            }
            Filter::Convert(transfer) => convert(transfer),
            Filter::Display => each_pixel("gl_display", value(&0u32)),
        }
    }
}
