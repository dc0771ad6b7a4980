//! Meshes and the rasteriser on either back end.

use super::{Host, Memory};
use anyhow::Result;
use ghostlight_core::mesh::{
    self, Culling, Influence, Instance, Mesh, Skin, Triangles, Vertices, VerticesMut,
};
use ghostlight_core::raster::{self, Circle, Stage, Style};
use ghostlight_gpu::{self as gpu, Buffer, Gpu};
use glam::{Affine3, Mat4, Vec2, Vec3};

/// A mesh that owns its arrays.
#[derive(Clone, Debug, Default)]
pub struct MeshData {
    /// The vertices.
    pub positions: Vec<Vec3>,
    /// Unit normals, or none.
    pub normals: Vec<Vec3>,
    /// Colours, or none.
    pub colors: Vec<Vec3>,
    /// Texture coordinates, or none.
    pub uvs: Vec<Vec2>,
    /// The triangles; without any, the vertices form a fan.
    pub triangles: Vec<[u32; 3]>,
}

impl MeshData {
    /// A view of it.
    pub fn mesh(&self) -> Mesh<'_> {
        let triangles = if self.triangles.is_empty() {
            Triangles::Fan
        } else {
            Triangles::List(&self.triangles)
        };
        Mesh {
            positions: &self.positions,
            normals: &self.normals,
            colors: &self.colors,
            uvs: &self.uvs,
            triangles,
        }
    }
}

/// A mesh and its instances on a back end; see [`raster::Draw`].
pub struct Batch<B: Meshes> {
    /// The mesh.
    pub mesh: B::Mesh,
    /// Its copies.
    pub instances: B::Buffer<Instance>,
    /// Each instance's level, or none.
    pub levels: B::Buffer<u8>,
    /// What the style's `lights` asks for.
    pub lights: B::Buffer<[u8; 4]>,
    /// How it looks.
    pub style: Style,
}

impl<B: Meshes> Batch<B> {
    /// Copies a mesh and its instances to a back end, without levels or lights.
    pub fn new(backend: &B, mesh: &MeshData, instances: &[Instance], style: Style) -> Result<Self> {
        let (levels, lights) = (backend.buffer(0)?, backend.buffer(0)?);
        Ok(Self {
            mesh: backend.mesh(mesh)?,
            instances: backend.upload(instances)?,
            levels,
            lights,
            style,
        })
    }
}

/// The routines of [`ghostlight_core::mesh`] and [`ghostlight_core::raster`]. Vertices are a pair
/// of buffers: the positions, and the normals or none.
pub trait Meshes: Memory {
    /// A mesh.
    type Mesh: Send;
    /// Checked influences.
    type Skin: Send;
    /// A depth buffer.
    type Rasterizer: Send;

    /// Copies a mesh.
    fn mesh(&self, mesh: &MeshData) -> Result<Self::Mesh>;
    /// A mesh's positions, normals and colours.
    fn arrays(mesh: &mut Self::Mesh) -> [&mut Self::Buffer<Vec3>; 3];
    /// Moves vertices.
    fn transform(
        &self,
        transform: &Affine3,
        from: [&Self::Buffer<Vec3>; 2],
        to: [&mut Self::Buffer<Vec3>; 2],
    ) -> Result<()>;
    /// Checks and copies influences.
    fn skin(&self, influences: &[Influence], sets: usize) -> Result<Self::Skin>;
    /// Poses vertices.
    fn pose(
        &self,
        skin: &Self::Skin,
        palette: &Self::Buffer<Mat4>,
        rest: [&Self::Buffer<Vec3>; 2],
        posed: [&mut Self::Buffer<Vec3>; 2],
    ) -> Result<()>;
    /// Culls instances and chooses their levels.
    fn choose_levels(
        &self,
        culling: &Culling,
        instances: &Self::Buffer<Instance>,
        levels: &mut Self::Buffer<u8>,
    ) -> Result<()>;
    /// Computes a circle's positions and colours; either may be empty.
    fn fill_circle(
        &self,
        circle: &Circle,
        positions: &mut Self::Buffer<Vec3>,
        colors: &mut Self::Buffer<Vec3>,
    ) -> Result<()>;
    /// A new rasteriser.
    fn rasterizer(&self) -> Result<Self::Rasterizer>;
    /// Draws one frame.
    fn rasterize<const N: usize>(
        &self,
        rasterizer: &mut Self::Rasterizer,
        stage: &Stage,
        batches: [&Batch<Self>; N],
        pixels: &mut Self::Buffer<u32>,
    ) -> Result<()>;
}

impl Meshes for Host {
    type Mesh = MeshData;
    type Skin = mesh::SkinBuf;
    type Rasterizer = raster::Rasterizer;

    fn mesh(&self, mesh: &MeshData) -> Result<MeshData> {
        Ok(mesh.clone())
    }
    fn arrays(mesh: &mut MeshData) -> [&mut Vec<Vec3>; 3] {
        [&mut mesh.positions, &mut mesh.normals, &mut mesh.colors]
    }
    fn transform(
        &self,
        transform: &Affine3,
        from: [&Vec<Vec3>; 2],
        [positions, normals]: [&mut Vec<Vec3>; 2],
    ) -> Result<()> {
        Ok(mesh::transform_vertices(
            *self,
            transform,
            Vertices { positions: from[0], normals: from[1] },
            VerticesMut { positions, normals },
        )?)
    }
    fn skin(&self, influences: &[Influence], sets: usize) -> Result<Self::Skin> {
        Ok(Skin::new(influences, sets)?.into())
    }
    fn pose(
        &self,
        skin: &Self::Skin,
        palette: &Vec<Mat4>,
        rest: [&Vec<Vec3>; 2],
        [positions, normals]: [&mut Vec<Vec3>; 2],
    ) -> Result<()> {
        Ok(skin.as_skin().apply(
            *self,
            palette,
            Vertices { positions: rest[0], normals: rest[1] },
            VerticesMut { positions, normals },
        )?)
    }
    fn choose_levels(
        &self,
        culling: &Culling,
        instances: &Vec<Instance>,
        levels: &mut Vec<u8>,
    ) -> Result<()> {
        Ok(culling.choose(*self, instances, levels)?)
    }
    fn fill_circle(
        &self,
        circle: &Circle,
        positions: &mut Vec<Vec3>,
        colors: &mut Vec<Vec3>,
    ) -> Result<()> {
        Ok(circle.fill(*self, positions, colors)?)
    }
    fn rasterizer(&self) -> Result<Self::Rasterizer> {
        Ok(raster::Rasterizer::default())
    }
    fn rasterize<const N: usize>(
        &self,
        rasterizer: &mut Self::Rasterizer,
        stage: &Stage,
        batches: [&Batch<Self>; N],
        pixels: &mut Vec<u32>,
    ) -> Result<()> {
        let draws = batches.map(|Batch { mesh, instances, levels, lights, style }| raster::Draw {
            mesh: mesh.mesh(),
            instances,
            levels,
            lights,
            style: *style,
        });
        Ok(rasterizer.render(*self, stage, &draws, pixels)?)
    }
}

impl Meshes for Gpu {
    type Mesh = gpu::raster::Mesh;
    type Skin = gpu::mesh::Skin;
    type Rasterizer = gpu::raster::Rasterizer;

    fn mesh(&self, mesh: &MeshData) -> Result<Self::Mesh> {
        Ok(gpu::raster::Mesh::new(self, &mesh.mesh())?)
    }
    fn arrays(mesh: &mut Self::Mesh) -> [&mut Buffer<Vec3>; 3] {
        [&mut mesh.positions, &mut mesh.normals, &mut mesh.colors]
    }
    fn transform(
        &self,
        transform: &Affine3,
        from: [&Buffer<Vec3>; 2],
        to: [&mut Buffer<Vec3>; 2],
    ) -> Result<()> {
        Ok(gpu::mesh::transform_vertices(self, transform, from, to)?)
    }
    fn skin(&self, influences: &[Influence], sets: usize) -> Result<Self::Skin> {
        Ok(gpu::mesh::Skin::new(self, &Skin::new(influences, sets)?)?)
    }
    fn pose(
        &self,
        skin: &Self::Skin,
        palette: &Buffer<Mat4>,
        rest: [&Buffer<Vec3>; 2],
        posed: [&mut Buffer<Vec3>; 2],
    ) -> Result<()> {
        Ok(skin.apply(palette, rest, posed)?)
    }
    fn choose_levels(
        &self,
        culling: &Culling,
        instances: &Buffer<Instance>,
        levels: &mut Buffer<u8>,
    ) -> Result<()> {
        Ok(gpu::mesh::choose_levels(self, culling, instances, levels)?)
    }
    fn fill_circle(
        &self,
        circle: &Circle,
        positions: &mut Buffer<Vec3>,
        colors: &mut Buffer<Vec3>,
    ) -> Result<()> {
        Ok(gpu::raster::fill_circle(self, circle, positions, colors)?)
    }
    fn rasterizer(&self) -> Result<Self::Rasterizer> {
        Ok(gpu::raster::Rasterizer::new(self)?)
    }
    fn rasterize<const N: usize>(
        &self,
        rasterizer: &mut Self::Rasterizer,
        stage: &Stage,
        batches: [&Batch<Self>; N],
        pixels: &mut Buffer<u32>,
    ) -> Result<()> {
        let draws = batches.map(|Batch { mesh, instances, levels, lights, style }| {
            gpu::raster::Draw { mesh, instances, levels, lights, style: *style }
        });
        Ok(rasterizer.render(stage, &draws, pixels)?)
    }
}
