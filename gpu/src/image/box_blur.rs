//! The box blur: down the columns, then along the rows.

use super::Pass;
use crate::launch::{Items, value};
use crate::program::{Module, sources};
use crate::{Buffer, Result};
use ghostlight_core::image::{Channels, Depth};

const SMALL_COLUMNS: usize = 128;
const SMALL_ROWS: usize = 16;
/// The sum of a box this wide still fits 16 bits.
const SMALL_WIDTH: u32 = 15;
/// Up to this, a thread for each pixel beats sliding along the rows.
const NARROW_RADIUS: u32 = 8;
const THREE_ROWS: usize = 4;
const BOX: Module = Module::new(
    "the box blur",
    sources!("image/sample.cl", "image/box.cl"),
    &[
        ("GL_SMALL_COLUMNS", SMALL_COLUMNS as u32),
        ("GL_SMALL_ROWS", SMALL_ROWS as u32),
        ("GL_THREE_ROWS", THREE_ROWS as u32),
    ],
);

pub(super) fn blur(
    pass: Pass<'_>,
    width: u32,
    [columns, windows]: &mut [Buffer<u8>; 2],
) -> Result<()> {
    let Pass { gpu, layout, source, target } = pass;
    let shape = pass.shape();
    let [across, down] = [shape.width, shape.height].map(|side| (width / 2).min(side - 1));
    let is_packed = (layout.depth, layout.channels) == (Depth::U8, Channels::Four);
    let by_threes = |module: &Module, kernel, threads| {
        let items = Items::grid(threads, pass.height().div_ceil(THREE_ROWS));
        gpu.launch(module, kernel, items, &[source, value(&shape), target])
    };
    if is_packed && width == 3 && shape.width.is_multiple_of(4) {
        return by_threes(&pass.module(BOX, false), "gl_smallest_box", pass.width() / 4);
    }
    if is_packed && width <= SMALL_WIDTH {
        let (radius, kept) = (width / 2, SMALL_COLUMNS - (width as usize - 1));
        let items = Items {
            group: SMALL_COLUMNS,
            ..Items::grid(
                pass.width().div_ceil(kept) * SMALL_COLUMNS,
                pass.height().div_ceil(SMALL_ROWS),
            )
        };
        return gpu.launch(
            &pass.module(BOX, false),
            "gl_small_box",
            items,
            &[source, value(&shape), value(&radius), target],
        );
    }

    let white: u64 = if layout.depth == Depth::U8 { 256 } else { 65_536 };
    let area =
        u64::from((2 * across + 1).min(shape.width)) * u64::from((2 * down + 1).min(shape.height));
    let floats = layout.depth == Depth::F32;
    let wide =
        !floats && area * white * if layout.channels.has_alpha() { white } else { 1 } >= 1 << 31;
    let (module, each_pixel) = (pass.module(BOX, wide), Items::grid(pass.width(), pass.height()));
    if [across, down] == [1; 2] {
        return by_threes(&module, "gl_box_of_three", pass.width());
    }
    // Each thread slides along one stretch. Floats must use the CPU's blocks; integers are exact
    // either way, and a longer stretch repays the start of a narrow box.
    let [stretch_across, stretch_down] =
        [across, down].map(|radius| (2 * radius + 1).max(if floats { 1 } else { 16 }));
    let bytes = layout.row_len() * pass.height() * if wide { 8 } else { 4 };
    columns.resize(bytes)?;
    let items = Items::grid(pass.width(), shape.height.div_ceil(stretch_down) as usize);
    gpu.launch(
        &module,
        "gl_box_down",
        items,
        &[source, value(&shape), value(&down), value(&stretch_down), columns.arg()],
    )?;
    if across <= NARROW_RADIUS {
        return gpu.launch(
            &module,
            "gl_narrow_box_across",
            each_pixel,
            &[columns.arg(), value(&shape), value(&across), value(&down), target],
        );
    }
    windows.resize(if floats { bytes } else { 0 })?;
    let items = Items::count(shape.width.div_ceil(stretch_across) as usize * pass.height());
    let arguments = [
        columns.arg(),
        value(&shape),
        value(&across),
        value(&down),
        value(&stretch_across),
        windows.arg(),
        target,
    ];
    gpu.launch(&module, "gl_box_across", items, &arguments)
}
