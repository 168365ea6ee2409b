//! An encoder's long lists, taken out so that a model file can hold them in binary.

/// One of an encoder's lists.
#[derive(Clone, Debug, PartialEq)]
pub enum Array {
    /// UTF-8 text.
    Bytes(Vec<u8>),
    /// Positions and counts.
    U32(Vec<u32>),
    /// Weights.
    F32(Vec<f32>),
    /// Statistics of columns.
    F64(Vec<f64>),
}

/// A field that is stored as an [`Array`].
pub(super) trait List {
    fn take(&mut self) -> Array;
    /// Fails if `array` is of another type.
    fn restore(&mut self, array: Array) -> Option<()>;
}

/// Called with each list of an encoder, and its name.
pub(super) type Visit<'a> = dyn FnMut(String, &mut dyn List) + 'a;

macro_rules! list_of_numbers {
    ($($variant:ident($number:ty)),*) => {$(
        impl List for Vec<$number> {
            fn take(&mut self) -> Array {
                Array::$variant(std::mem::take(self))
            }

            fn restore(&mut self, array: Array) -> Option<()> {
                let Array::$variant(values) = array else { return None };
                *self = values;
                Some(())
            }
        }
    )*};
}

list_of_numbers!(U32(u32), F32(f32), F64(f64));

impl List for String {
    fn take(&mut self) -> Array {
        Array::Bytes(std::mem::take(self).into_bytes())
    }

    fn restore(&mut self, array: Array) -> Option<()> {
        let Array::Bytes(bytes) = array else { return None };
        *self = Self::from_utf8(bytes).ok()?;
        Some(())
    }
}
