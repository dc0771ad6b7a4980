//! The tables and keys of a scene file, version 1. Values check themselves as they are read, so
//! an error points at its own line.

use glam::Vec3;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;
use toml::Spanned;

macro_rules! checked {
    ($($Name:ident($Inner:ty) from $Raw:ty = $raw:literal, $rule:literal, |$value:ident| $check:expr;)*) => {$(
        #[derive(Clone, Copy, Deserialize)]
        #[serde(try_from = $raw)]
        pub(super) struct $Name(pub $Inner);

        impl TryFrom<$Raw> for $Name {
            type Error = String;

            fn try_from($value: $Raw) -> Result<Self, String> {
                $check.map(Self).ok_or_else(|| format!("must be {}, not {:?}", $rule, $value))
            }
        }
    )*};
}

fn within(value: f64, low: f64, high: f64) -> Option<f32> {
    (low..=high).contains(&value).then_some(value as f32)
}

fn each_within(values: &[f64], low: f64, high: f64) -> Option<Vec3> {
    let &[x, y, z] = values else { return None };
    Some(Vec3::new(within(x, low, high)?, within(y, low, high)?, within(z, low, high)?))
}

fn color(value: &OneOrThree, high: f64) -> Option<Vec3> {
    match value {
        OneOrThree::One(grey) => within(*grey, 0.0, high).map(Vec3::splat),
        OneOrThree::Three(values) => each_within(values, 0.0, high),
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "must be a number, or three such as [1.0, 0.5, 0.2]")]
pub(super) enum OneOrThree {
    One(f64),
    Three(Vec<f64>),
}

impl std::fmt::Debug for OneOrThree {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::One(value) => value.fmt(f),
            Self::Three(values) => values.fmt(f),
        }
    }
}

checked! {
    Point(Vec3) from Vec<f64> = "Vec<f64>", "three finite numbers within 1e12", |v| each_within(&v, -1e12, 1e12);
    Direction(Vec3) from Vec<f64> = "Vec<f64>", "three finite numbers, not all zero",
        |v| each_within(&v, -1e12, 1e12).filter(|v| v.abs().max_element() > 1e-30);
    Positive(f32) from f64 = "f64", "above 0 and at most 1e12", |x| within(x, 1e-30, 1e12);
    Amount(f32) from f64 = "f64", "from 0 to 1e6", |x| within(x, 0.0, 1e6);
    Fraction(f32) from f64 = "f64", "from 0 to 1", |x| within(x, 0.0, 1.0);
    FieldOfView(f32) from f64 = "f64", "from 0.001 to 179 degrees", |x| within(x, 0.001, 179.0).map(f32::to_radians);
    Radiance(Vec3) from OneOrThree = "OneOrThree", "one or three numbers from 0 to 1e6", |c| color(&c, 1e6);
    Reflectance(Vec3) from OneOrThree = "OneOrThree", "one or three numbers from 0 to 1", |c| color(&c, 1.0);
    Scale(Vec3) from OneOrThree = "OneOrThree", "one or three numbers above 0", |c| color(&c, 1e12).filter(|s| s.min_element() > 0.0);
    SampleCount(u32) from u32 = "u32", "from 1 to 65,536", |n| ghostlight_core::frame::check_samples(n).ok().map(|()| n);
    Bounces(u32) from u32 = "u32", "at most 16", |n| (n <= 16).then_some(n);
    PictureSize(ghostlight_core::frame::Size) from Vec<u32> = "Vec<u32>", "two sides of 1 to 32,768 pixels, with at most 2^28 in all",
        |v| <[u32; 2]>::try_from(&v[..]).ok().and_then(|[w, h]| ghostlight_core::frame::Size::new(w, h).ok());
    Corners([u32; 3]) from Vec<u32> = "Vec<u32>", "three indices", |v| <[u32; 3]>::try_from(&v[..]).ok();
}

/// A choice of words, in any letter case.
macro_rules! words {
    ($($Name:ident { $($Variant:ident = $word:literal),* })*) => {$(
        #[derive(Clone, Copy, PartialEq, Deserialize)]
        #[serde(try_from = "String")]
        pub(super) enum $Name { $($Variant),* }

        impl TryFrom<String> for $Name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                match text.trim().to_lowercase().as_str() {
                    $($word => Ok(Self::$Variant),)*
                    _ => Err(format!("must be one of {}, not {text:?}", [$($word),*].join(", "))),
                }
            }
        }
    )*};
}

words! {
    Encoding { Srgb = "srgb", Linear = "linear" }
    MaterialType { Diffuse = "diffuse", Mirror = "mirror", Emissive = "emissive", Ghost = "ghost", Toon = "toon" }
    LightType { Point = "point", Directional = "directional" }
}

macro_rules! tables {
    ($($Name:ident { $($(#[$attribute:meta])* $field:ident: $Type:ty),* $(,)? })*) => {$(
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, expecting = "a table")]
        pub(super) struct $Name { $($(#[$attribute])* pub $field: $Type),* }
    )*};
}

tables! {
    SceneTable {
        camera: Option<Spanned<CameraTable>>,
        render: Option<RenderTable>,
        sky: Option<SkyTable>,
        environment: Option<EnvironmentTable>,
        lights: Option<Spanned<Vec<Spanned<LightTable>>>>,
        #[serde(default)] materials: BTreeMap<String, Spanned<MaterialTable>>,
        #[serde(default)] spheres: Vec<SphereTable>,
        #[serde(default)] meshes: Vec<MeshTable>,
        #[serde(default)] models: Vec<ModelTable>,
        #[serde(default)] sprites: Vec<SpriteTable>,
    }
    CameraTable { position: Point, target: Option<Point>, up: Option<Direction>, fov: Option<FieldOfView> }
    RenderTable { size: Option<PictureSize>, samples: Option<SampleCount>, bounces: Option<Bounces>, encoding: Option<Encoding> }
    SkyTable {
        color: Option<Radiance>,
        zenith: Option<Radiance>,
        ground: Option<Radiance>,
        ambient: Option<Amount>,
        fog: Option<Amount>,
    }
    EnvironmentTable { file: Spanned<PathBuf>, intensity: Option<Amount> }
    LightTable {
        r#type: LightType,
        position: Option<Point>,
        toward: Option<Direction>,
        color: Option<Radiance>,
        intensity: Option<Amount>,
        falloff: Option<bool>,
        radius: Option<Amount>,
    }
    MaterialTable {
        r#type: Option<MaterialType>,
        color: Option<Radiance>,
        mirror: Option<Reflectance>,
        roughness: Option<Fraction>,
        gloss: Option<Fraction>,
        emission: Option<Radiance>,
    }
    SphereTable { center: Point, radius: Positive, material: Option<Spanned<String>> }
    MeshTable { positions: Vec<Point>, triangles: Vec<Spanned<Corners>>, material: Option<Spanned<String>> }
    ModelTable {
        file: Spanned<PathBuf>,
        translate: Option<Point>,
        rotate: Option<Point>,
        scale: Option<Scale>,
        material: Option<Spanned<String>>,
    }
    SpriteTable { center: Point, radius: Positive, color: Option<Radiance> }
}
