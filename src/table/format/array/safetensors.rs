//! safetensors: the length of a JSON header, the header, and then the arrays.

use safetensors::Dtype;
use safetensors::tensor::Metadata;

use super::stored::{Arrangement, Element, StoredArray};
use crate::Result;
use crate::table::format::OpenFile;
use crate::table::input::Input;

const LENGTH_BYTES: usize = 8;

/// The header's length is far below 2³², so the upper half of its bytes are zeros.
pub fn is_safetensors(head: &[u8]) -> bool {
    matches!(head, [_, _, _, _, 0, 0, 0, 0, b'{', ..])
}

pub fn open_safetensors(input: Input) -> Result<OpenFile> {
    let length = input.head(4)?.first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes) as usize);
    let head = input.head(LENGTH_BYTES + length)?;
    let metadata: Metadata = serde_json::from_slice(&head[LENGTH_BYTES..])
        .map_err(|error| input.error(format!("it is damaged or cut short ({error})")))?;
    if metadata.data_len() as u64 > input.size - head.len() as u64 {
        return Err(input.error("it is cut short"));
    }
    let (mut arrays, mut unreadable) = (Vec::new(), Vec::new());
    for name in metadata.offset_keys() {
        let stored = metadata.info(&name).and_then(|tensor| {
            let (element, (&rows, sides)) = (element(tensor.dtype)?, tensor.shape.split_first()?);
            let width = sides.iter().try_fold(1usize, |width, &side| width.checked_mul(side))?;
            let arrangement = Arrangement::Rows { stride: width.checked_mul(element.bytes())? };
            let (name, input, start) =
                (name.clone(), input.clone(), (head.len() + tensor.data_offsets.0) as u64);
            let array =
                StoredArray { name, input, start, element, big_endian: false, rows, width, arrangement };
            element.suits(width).then_some(array)
        });
        match stored {
            Some(array) => arrays.push(array),
            None => unreadable.push(name),
        }
    }
    super::open("safetensors", &input.name, arrays, &unreadable)
}

fn element(dtype: Dtype) -> Option<Element> {
    Some(match dtype {
        Dtype::BOOL => Element::Truth,
        Dtype::I8 | Dtype::I16 | Dtype::I32 | Dtype::I64 => Element::Signed(dtype.bitsize() / 8),
        Dtype::U8 | Dtype::U16 | Dtype::U32 | Dtype::U64 => Element::Unsigned(dtype.bitsize() / 8),
        Dtype::F16 => Element::Half,
        Dtype::BF16 => Element::Bfloat16,
        Dtype::F32 => Element::Single,
        Dtype::F64 => Element::Double,
        _ => return None,
    })
}
