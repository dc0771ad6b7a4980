//! Small glTF files for tests.

use crate::command::Scratch;
use serde_json::{Value, json};
use std::path::PathBuf;

/// A document and its one buffer.
pub struct Gltf {
    /// The JSON, for the test to fill in.
    pub json: Value,
    buffer: Vec<u8>,
}

/// A component type of an accessor.
pub trait Component: bytemuck::Pod {
    /// Its number in the specification.
    const CODE: u32;
}

impl Component for u8 {
    const CODE: u32 = 5121;
}
impl Component for u16 {
    const CODE: u32 = 5123;
}
impl Component for f32 {
    const CODE: u32 = 5126;
}

impl Default for Gltf {
    fn default() -> Self {
        Self {
            json: json!({"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}),
            buffer: Vec::new(),
        }
    }
}

impl Gltf {
    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().expect("a list");
        list.push(item);
        list.len() - 1
    }

    /// Adds a buffer view, and returns its index.
    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Adds an accessor, and returns its index. Its bounds are placeholders.
    pub fn accessor<T: Component, const N: usize>(&mut self, values: &[[T; N]]) -> usize {
        let kind = ["MAT4", "SCALAR", "VEC2", "VEC3", "VEC4"][N % 16];
        let view = self.view(bytemuck::cast_slice(values.as_flattened()));
        let bounds = vec![0; N];
        let accessor = json!({"bufferView": view, "componentType": T::CODE, "type": kind, "count": values.len(), "min": bounds, "max": bounds});
        self.push("accessors", accessor)
    }

    /// Writes `model.gltf` and its buffer.
    pub fn save(&mut self, scratch: &Scratch) -> PathBuf {
        self.json["buffers"] =
            json!([{"uri": "model%20data.bin", "byteLength": self.buffer.len()}]);
        scratch.write("model data.bin", &self.buffer);
        scratch.write("model.gltf", self.json.to_string())
    }
}
