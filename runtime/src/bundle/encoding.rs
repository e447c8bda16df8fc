//! Numbers, texts and lists as bytes.
//!
//! A small number takes one byte. Each text stands once, in a table at the start, so that loading allocates it once.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// How deeply expressions and lists may nest. It bounds the stack that reading takes.
const MAX_NESTING: u32 = 600;
/// How many items a list gets room for before any has been read.
const MAX_RESERVED: usize = 4096;

/// Why some bytes aren't what they should be.
pub(super) struct Damage(pub &'static str);

/// A type that a bundle can hold.
pub(super) trait Packed: Sized {
    #[cfg(feature = "files")]
    fn write(&self, out: &mut Writer);
    fn read(input: &mut Reader) -> Result<Self, Damage>;
}

#[cfg(feature = "files")]
#[derive(Default)]
pub(super) struct Writer {
    bytes: Vec<u8>,
    /// In the order of their first use.
    texts: indexmap::IndexSet<String>,
}

#[cfg(feature = "files")]
impl Writer {
    pub fn put(&mut self, value: &impl Packed) {
        value.write(self);
    }

    pub fn put_all<'a, T: Packed + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        self.put(&items.len());
        for item in items {
            self.put(item);
        }
    }

    pub fn put_text(&mut self, text: &str) {
        let index = self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.to_owned()).0);
        self.put(&index);
    }

    /// The table of texts, and then all that has been put.
    pub fn finish(self) -> Vec<u8> {
        let mut table = Self::default();
        table.put(&self.texts.len());
        for text in &self.texts {
            table.put(&text.len());
            table.bytes.extend(text.bytes());
        }
        [table.bytes, self.bytes].concat()
    }
}

pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    texts: Vec<Arc<str>>,
    nesting: u32,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, Damage> {
        let mut reader = Self { bytes, texts: Vec::new(), nesting: 0 };
        reader.texts = reader.list(|reader| {
            let length = reader.get()?;
            str::from_utf8(reader.take(length)?).map(Arc::from).map_err(|_| Damage("a text isn't UTF-8"))
        })?;
        Ok(reader)
    }

    pub fn bytes_left(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub fn get<T: Packed>(&mut self) -> Result<T, Damage> {
        T::read(self)
    }

    #[inline]
    fn take(&mut self, count: usize) -> Result<&'a [u8], Damage> {
        self.bytes.split_off(..count).ok_or(Damage("it ends too early"))
    }

    #[inline]
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, Damage>) -> Result<Vec<T>, Damage> {
        let count: usize = self.get()?;
        let mut items = Vec::with_capacity(count.min(MAX_RESERVED));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads a variant of an enum, which may hold more of its like.
    #[inline]
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Damage>) -> Result<T, Damage> {
        if self.nesting == MAX_NESTING {
            return Err(Damage("it nests too deeply"));
        }
        self.nesting += 1;
        let value = read(self);
        self.nesting -= 1;
        value
    }
}

/// Implements [`Packed`] from the code that writes a value, and the code that reads one.
macro_rules! packed {
    (
        $(impl[$($generics:tt)*])? for $ty:ty: |$value:pat_param, $out:ident| $write:expr, |$input:ident| $read:expr $(,)?
    ) => {
        impl$(<$($generics)*>)? $crate::bundle::encoding::Packed for $ty {
            #[cfg(feature = "files")]
            fn write(&self, $out: &mut $crate::bundle::encoding::Writer) {
                let $value = self;
                $write
            }

            #[inline]
            fn read($input: &mut $crate::bundle::encoding::Reader) -> Result<Self, $crate::bundle::encoding::Damage> {
                $read
            }
        }
    };
}

/// Stores each struct as these fields. Those after a `;` aren't stored.
macro_rules! packed_structs {
    ($($ty:ident { $($field:ident),* $(; $($derived:ident = $value:expr),*)? })*) => {$(
        $crate::bundle::encoding::packed! {
            for $ty:
            |$ty { $($field,)* .. }, out| { $(out.put($field);)* },
            |input| Ok(Self { $($field: input.get()?,)* $($($derived: $value,)*)? }),
        }
    )*};
}

/// Stores each enum as the number of its variant, and then that variant's fields.
macro_rules! packed_enums {
    ($($ty:ident { $($number:literal => $variant:ident $(($($field:ident),*))?,)* })*) => {$(
        $crate::bundle::encoding::packed! {
            for $ty:
            |value, out| match value {
                $(Self::$variant $(($($field),*))? => {
                    out.put(&($number as u32));
                    $($(out.put($field);)*)?
                })*
            },
            |input| match input.get::<u32>()? {
                $($number => input.nested(|_input| {
                    $($(let $field = _input.get()?;)*)?
                    Ok(Self::$variant $(($($field),*))?)
                }),)*
                _ => Err($crate::bundle::encoding::Damage(concat!("it has an unknown sort of ", stringify!($ty)))),
            },
        }
    )*};
}

/// Stores each enum that has no fields as the place of its variant in this list.
macro_rules! packed_choices {
    ($($ty:ident [$($variant:ident),*])*) => {$(
        $crate::bundle::encoding::packed! {
            for $ty:
            |value, out| out.put(&[$(Self::$variant),*].iter().take_while(|other| *other != value).count()),
            |input| {
                let unknown = $crate::bundle::encoding::Damage(concat!("it has an unknown ", stringify!($ty)));
                [$(Self::$variant),*].get(input.get::<usize>()?).copied().ok_or(unknown)
            },
        }
    )*};
}

pub(super) use {packed, packed_choices, packed_enums, packed_structs};

// Seven bits to a byte, lowest first. The top bit says that more follow.
packed! {
    for u32:
    |&(mut number), out| {
        while number >= 0x80 {
            out.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        out.bytes.push(number as u8);
    },
    |input| {
        let mut number = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = input.take(1)?[0];
            number |= Self::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Damage("a number is too long"))
    },
}

// Most of these are hashes, or else 0.
packed! {
    for u64:
    |number, out| {
        let length = 8 - number.leading_zeros() as usize / 8;
        out.put(&length);
        out.bytes.extend(&number.to_le_bytes()[..length]);
    },
    |input| {
        let length = input.get()?;
        Ok(input.take(length)?.iter().rev().fold(0, |number, &byte| number << 8 | Self::from(byte)))
    },
}

packed!(for usize: |number, out| out.put(&(*number as u32)), |input| Ok(input.get::<u32>()? as Self));
packed!(for bool: |flag, out| out.put(&u32::from(*flag)), |input| Ok(input.get::<u32>()? != 0));
packed!(for i64: |number, out| out.put(&number.cast_unsigned()), |input| input.get().map(u64::cast_signed));
packed!(for f32: |number, out| out.put(&number.to_bits()), |input| input.get().map(Self::from_bits));
// Backwards, since a short decimal has its zeros at the end.
packed! {
    for f64:
    |number, out| out.put(&number.to_bits().swap_bytes()),
    |input| Ok(Self::from_bits(input.get::<u64>()?.swap_bytes())),
}

packed! {
    for Arc<str>:
    |text, out| out.put_text(text),
    |input| {
        let index: usize = input.get()?;
        input.texts.get(index).cloned().ok_or(Damage("it names a text that it doesn't have"))
    },
}
packed!(for String: |text, out| out.put_text(text), |input| Ok(Self::from(&*input.get::<Arc<str>>()?)));

packed! {
    impl[T: Packed] for Option<T>:
    |option, out| {
        out.put(&option.is_some());
        if let Some(value) = option {
            out.put(value);
        }
    },
    |input| input.get::<bool>()?.then(|| input.get()).transpose(),
}

packed!(impl[T: Packed] for Box<T>: |value, out| out.put(&**value), |input| input.get().map(Self::new));
packed!(impl[T: Packed] for Arc<T>: |value, out| out.put(&**value), |input| input.get().map(Self::new));
packed!(impl[T: Packed] for Vec<T>: |items, out| out.put_all(items.iter()), |input| input.list(T::read));
packed!(impl[T: Packed] for Box<[T]>: |items, out| out.put_all(items.iter()), |input| Ok(input.list(T::read)?.into()));
packed! {
    impl[T: Packed] for Arc<[T]>:
    |items, out| out.put_all(items.iter()),
    |input| input.list(T::read).map(|items| if items.is_empty() { Self::default() } else { items.into() }),
}

packed! {
    impl[T: Packed] for BTreeMap<String, T>:
    |map, out| {
        out.put(&map.len());
        for (name, value) in map {
            out.put(name);
            out.put(value);
        }
    },
    |input| Ok(input.list(<(String, T)>::read)?.into_iter().collect()),
}

/// Stores an array or a tuple as its items, with nothing around them.
macro_rules! packed_rows {
    ($([$($generic:ident),*] $ty:ty: $shape:tt = $($item:ident)*;)*) => {$(
        packed! {
            impl[$($generic: Packed),*] for $ty:
            |$shape, out| { $(out.put($item);)* },
            |input| {
                $(let $item = input.get()?;)*
                Ok($shape)
            },
        }
    )*};
}

packed_rows! {
    [T] [T; 2]: [first, second] = first second;
    [T] [T; 3]: [first, second, third] = first second third;
    [A, B] (A, B): (first, second) = first second;
    [A, B, C] (A, B, C): (first, second, third) = first second third;
}

packed! {
    for Range<u32>:
    |range, out| out.put(&[range.start, range.end]),
    |input| input.get().map(|[start, end]: [u32; 2]| start..end),
}
