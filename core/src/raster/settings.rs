//! The settings of a frame and of each draw, for both back ends.

use crate::mesh::{MAX_LEVELS, check_attributes};
use crate::ray::Camera;
use crate::{Error, frame::Size};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};

/// The light on [`Paint::Lit`] draws. Colours are linear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Lighting {
    /// The unit direction toward the sun.
    pub sun_direction: Vec3,
    /// What a white surface that faces the sun gives.
    pub sun: Vec3,
    /// What a white surface that faces up gives from the sky; one that faces down gives a third.
    pub sky: Vec3,
    /// The colour of distance, away from the sun.
    pub haze: Vec3,
    /// The colour of distance, toward the sun.
    pub sun_haze: Vec3,
    /// The density of the haze, for each unit of distance.
    pub haze_density: f32,
}

/// What all draws of a frame share.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    /// The size of the picture.
    pub size: Size,
    /// From the world to clip space: X right and Y up from -1 to 1, and depth from 1 at the near
    /// plane down to 0, exclusive, at the far one.
    pub to_clip: Mat4,
    /// The camera's position, for lighting.
    pub eye: Vec3,
    /// The pixel where nothing is drawn.
    pub background: u32,
    /// The light.
    pub lighting: Lighting,
}

impl Stage {
    /// A black, unlit stage.
    pub fn new(size: Size, to_clip: Mat4) -> Self {
        Self {
            size,
            to_clip,
            eye: Vec3::ZERO,
            background: 0xff00_0000,
            lighting: Lighting::default(),
        }
    }

    /// A camera's view from `near` to infinity. Its pixels are those of the camera's rays.
    pub fn perspective(camera: &Camera, near: f32, size: Size) -> Result<Self, Error> {
        Error::require(near > 0.0 && near.is_finite(), "the near plane", "at a positive distance")?;
        let ([right, up, forward], zoom) = (camera.axes()?, 1.0 / camera.half_height()?);
        let row = |axis: Vec3| axis.extend(-axis.dot(camera.position));
        let across = zoom * size.height() as f32 / size.width() as f32;
        let to_clip = Mat4::from_cols(
            row(right * across),
            row(up * zoom),
            Vec3::ZERO.extend(near),
            row(forward),
        )
        .transpose();
        Ok(Self { eye: camera.position, ..Self::new(size, to_clip) })
    }
}

/// What a draw's pixels hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paint {
    /// The vertex colour times the tint, unencoded.
    #[default]
    Color,
    /// The texture coordinates, as red and green.
    Uv,
    /// The colour under the stage's lighting, with bright values eased off, as sRGB.
    Lit,
}

/// What a draw's list of lights has one entry for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lights {
    /// There is no list: all light arrives.
    #[default]
    Open,
    /// Each instance.
    ByInstance,
    /// Each vertex.
    ByVertex,
}

/// Bends instances in travelling gusts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Wind {
    /// How far the strongest gust moves a vertex of height 1 in the mesh; this goes with the
    /// square of the height, and with the instance's scale.
    pub push: Vec3,
    /// Advances the gusts; they repeat every 2.
    pub phase: f32,
}

/// How a draw looks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    /// What its pixels hold.
    pub paint: Paint,
    /// Drops triangles that are seen from behind.
    pub cull_back: bool,
    /// The first triangle and the number of triangles of each level. All zero means one level,
    /// with every triangle.
    pub levels: [[u32; 2]; MAX_LEVELS],
    /// What its list of lights is for.
    pub lights: Lights,
    /// How much sun shines through from behind, as it does through leaves.
    pub translucency: f32,
    /// The wind.
    pub wind: Wind,
}

/// The lengths of a draw's arrays.
#[derive(Clone, Copy, Debug)]
pub struct Counts {
    /// Positions.
    pub vertices: usize,
    /// Normals, colours and UVs.
    pub attributes: [usize; 3],
    /// Triangles of a list; `None` for a fan.
    pub list: Option<usize>,
    /// Instances.
    pub instances: usize,
    /// Levels.
    pub levels: usize,
    /// Lights.
    pub lights: usize,
}

/// A checked draw, without its arrays. Only another back end has a use for it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DrawSettings {
    /// Rows that give, times w: X and Y in 1/256 pixels from the top left, and the depth; then w.
    pub(super) rows: [[f32; 4]; 4],
    pub(super) levels: [[u32; 2]; MAX_LEVELS],
    pub(super) lighting: Lighting,
    pub(super) wind: Wind,
    pub(super) eye: Vec3,
    pub(super) translucency: f32,
    pub(super) width: u32,
    pub(super) height: u32,
    /// A triangle's id is `first_id + (instance << triangle_bits | triangle)`; 0 is no triangle.
    pub(super) first_id: u32,
    pub(super) end_id: u32,
    pub(super) triangle_bits: u32,
    pub(super) last_vertex: u32,
    pub(super) paint: u32,
    pub(super) lights: u32,
    pub(super) cull_back: u32,
}

impl DrawSettings {
    /// Replaces `all` with the settings of a frame's draws.
    pub fn of_frame<'a>(
        stage: &Stage,
        draws: impl Iterator<Item = (&'a Style, Counts)>,
        all: &mut alloc::vec::Vec<Self>,
    ) -> Result<(), Error> {
        all.clear();
        for (style, counts) in draws {
            all.push(Self::new(stage, style, counts, all.last())?);
        }
        Ok(())
    }

    /// Checks a draw that follows `previous` in its frame.
    pub fn new(
        stage: &Stage,
        style: &Style,
        counts: Counts,
        previous: Option<&Self>,
    ) -> Result<Self, Error> {
        let triangles = counts.list.unwrap_or(counts.vertices.saturating_sub(2));
        check_attributes(counts.vertices, counts.attributes, triangles)?;
        Error::require_len(
            "levels",
            counts.levels,
            if counts.levels == 0 { 0 } else { counts.instances },
        )?;
        Error::require_len(
            "lights",
            counts.lights,
            [0, counts.instances, counts.vertices][style.lights as usize],
        )?;
        let finite = |values: &[f32]| values.iter().all(|value| value.is_finite());
        Error::require(stage.to_clip.is_finite() && stage.eye.is_finite(), "the view", "finite")?;
        let light_is_finite = finite(bytemuck::cast_slice(&[stage.lighting]))
            && finite(bytemuck::cast_slice(&[style.wind]));
        Error::require(
            light_is_finite && style.translucency.is_finite(),
            "the lighting, wind and translucency",
            "finite",
        )?;
        let mut levels = style.levels;
        if levels == [[0; 2]; MAX_LEVELS] {
            levels[0][1] = triangles as u32;
        }
        let inside =
            |&[first, count]: &[u32; 2]| u64::from(first) + u64::from(count) <= triangles as u64;
        Error::require_each(&levels, "level", "lie within the mesh's triangles", inside)?;

        let triangle_bits =
            levels.iter().map(|level| level[1]).max().unwrap_or(0).next_power_of_two().ilog2();
        let first_id = previous.map_or(1, |previous| previous.end_id);
        let end_id =
            u32::try_from(u128::from(first_id) + ((counts.instances as u128) << triangle_bits));
        let too_many = Error::Invalid {
            name: "a frame's instances times their triangles, rounded up to a power of two,",
            rule: "below 2^32",
        };
        let [x, y, z, w] = stage.to_clip.transpose().to_cols_array_2d();
        let (width, height) = (stage.size.width(), stage.size.height());
        let x = core::array::from_fn(|i| (w[i] + x[i]) * (128 * width) as f32);
        let y = core::array::from_fn(|i| (w[i] - y[i]) * (128 * height) as f32);
        Ok(Self {
            rows: [x, y, z, w],
            levels,
            lighting: stage.lighting,
            wind: style.wind,
            eye: stage.eye,
            translucency: style.translucency,
            width,
            height,
            first_id,
            end_id: end_id.map_err(|_| too_many)?,
            triangle_bits,
            last_vertex: counts.vertices.saturating_sub(1) as u32,
            paint: style.paint as u32,
            lights: style.lights as u32,
            cull_back: style.cull_back.into(),
        })
    }

    /// The triangles of the largest level.
    pub fn most_triangles(&self) -> usize {
        self.levels.iter().map(|level| level[1] as usize).max().unwrap_or(0)
    }

    /// The instance, and the triangle within its level.
    #[inline(always)]
    pub(super) fn split_id(&self, id: u32) -> (usize, usize) {
        let id = (id - self.first_id) as usize;
        (id >> self.triangle_bits, id & ((1 << self.triangle_bits) - 1))
    }
}
