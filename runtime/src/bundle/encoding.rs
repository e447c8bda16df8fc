//! Numbers, texts and lists as bytes.
//!
//! A small number takes one byte. Each text stands once, in a table at the start, so that loading allocates it once.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// How deeply expressions and lists may nest. It bounds the stack that reading takes.
const MAX_NESTING: u32 = 1100;
/// How many items a list gets room for before any has been read.
const MAX_RESERVED: usize = 4096;

/// Why some bytes aren't what they should be.
#[derive(Clone, Copy)]
pub(super) struct Damage(pub &'static str);

/// A type that a bundle can hold.
pub(super) trait Packed: Sized {
    #[cfg(feature = "files")]
    fn write(&self, out: &mut Writer);
    fn read(input: &mut Reader) -> Self;
}

#[cfg(feature = "files")]
#[derive(Default)]
pub(super) struct Writer {
    bytes: Vec<u8>,
    /// In the order of their first use, with how often each is used.
    texts: indexmap::IndexMap<String, u32>,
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
        let entry = self.texts.entry(text.to_owned());
        let index = entry.index();
        *entry.or_default() += 1;
        self.put(&index);
    }

    /// The table of texts, and then all that has been put.
    pub fn finish(self) -> Vec<u8> {
        let mut table = Self::default();
        let joined: String = self.texts.keys().map(String::as_str).collect();
        table.put(&joined.len());
        table.bytes.extend(joined.bytes());
        table.put(&self.texts.iter().map(|(text, &uses)| (text.len(), uses)).collect::<Vec<_>>());
        [table.bytes, self.bytes].concat()
    }
}

/// Once it has met damage, it gives zeros and empty lists, until [`Self::check`] reports that. That spares every field
/// a `Result`.
pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    /// Each with how many uses it has left. The last takes it, which saves two atomic operations for every node's id.
    texts: Vec<(Option<Arc<str>>, u32)>,
    nesting: u32,
    damage: Option<Damage>,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut reader = Self { bytes, texts: Vec::new(), nesting: 0, damage: None };
        let length = reader.get();
        let mut joined = str::from_utf8(reader.take(length)).unwrap_or_else(|_| reader.fail("a text isn't UTF-8"));
        reader.texts = reader.list(|reader| {
            let text;
            (text, joined) =
                joined.split_at_checked(reader.get()).unwrap_or_else(|| reader.fail("a text is cut short"));
            (Some(text.into()), reader.get())
        });
        reader
    }

    /// Whether all that has been read so far is real.
    pub fn check(&self) -> Result<(), Damage> {
        self.damage.map_or(Ok(()), Err)
    }

    #[cold]
    pub fn fail<T: Default>(&mut self, cause: &'static str) -> T {
        self.damage.get_or_insert(Damage(cause));
        self.bytes = &[];
        T::default()
    }

    /// What hasn't been read yet.
    pub fn rest(&self) -> &'a [u8] {
        self.bytes
    }

    #[inline(always)]
    pub fn get<T: Packed>(&mut self) -> T {
        T::read(self)
    }

    /// Which of this many variants comes next. The first of each enum must not hold another of its like.
    #[inline(always)]
    pub fn variant(&mut self, count: usize) -> usize {
        let number = self.get();
        if number < count { number } else { self.fail("it has something of an unknown sort") }
    }

    #[inline]
    fn take(&mut self, count: usize) -> &'a [u8] {
        self.bytes.split_off(..count).unwrap_or_else(|| self.fail("it ends too early"))
    }

    #[inline(never)]
    fn long_number(&mut self) -> u32 {
        let mut number = 0;
        for shift in [0, 7, 14, 21, 28] {
            let [byte] = *self.take(1) else { break };
            number |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return number;
            }
        }
        self.fail("a number is too long")
    }

    #[inline]
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let count: usize = self.get();
        if count == 0 {
            return Vec::new();
        }
        let mut items = Vec::with_capacity(count.min(MAX_RESERVED));
        self.nested(|reader| {
            while items.len() < count && reader.damage.is_none() {
                items.push(item(reader));
            }
        });
        items
    }

    /// Reads what may hold more of its like.
    #[inline(always)]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.nesting == MAX_NESTING {
            self.fail::<()>("it nests too deeply");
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
            fn read($input: &mut $crate::bundle::encoding::Reader) -> Self {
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
            |input| Self { $($field: input.get(),)* $($($derived: $value,)*)? },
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
            |input| match input.variant([$($number),*].len()) {
                $($number => {
                    $($(let $field = input.get();)*)?
                    Self::$variant $(($($field),*))?
                })*
                _ => unreachable!("the variants are numbered from 0, with no gap"),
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
                let all = [$(Self::$variant),*];
                all[input.variant(all.len())]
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
        let [byte @ ..0x80, rest @ ..] = input.bytes else { return input.long_number() };
        input.bytes = rest;
        (*byte).into()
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
        let length = input.get();
        input.take(length).iter().rev().fold(0, |number, &byte| number << 8 | Self::from(byte))
    },
}

packed!(for usize: |number, out| out.put(&(*number as u32)), |input| input.get::<u32>() as Self);
packed!(for bool: |flag, out| out.put(&u32::from(*flag)), |input| input.get::<u32>() != 0);
packed!(for i64: |number, out| out.put(&number.cast_unsigned()), |input| u64::cast_signed(input.get()));
packed!(for f32: |number, out| out.put(&number.to_bits()), |input| Self::from_bits(input.get()));
// Backwards, since a short decimal has its zeros at the end.
packed! {
    for f64:
    |number, out| out.put(&number.to_bits().swap_bytes()),
    |input| Self::from_bits(input.get::<u64>().swap_bytes()),
}

packed! {
    for Arc<str>:
    |text, out| out.put_text(text),
    |input| {
        let index: usize = input.get();
        let text = input.texts.get_mut(index).and_then(|(text, uses)| {
            *uses = uses.saturating_sub(1);
            if *uses == 0 { text.take() } else { text.clone() }
        });
        text.unwrap_or_else(|| input.fail("it names a text that it doesn't have"))
    },
}
packed!(for String: |text, out| out.put_text(text), |input| Self::from(&*input.get::<Arc<str>>()));

packed! {
    impl[T: Packed] for Option<T>:
    |option, out| {
        out.put(&option.is_some());
        if let Some(value) = option {
            out.put(value);
        }
    },
    |input| input.get::<bool>().then(|| input.get()),
}

packed!(impl[T: Packed] for Box<T>: |value, out| out.put(&**value), |input| Self::new(input.nested(T::read)));
packed!(impl[T: Packed] for Arc<T>: |value, out| out.put(&**value), |input| Self::new(input.nested(T::read)));
packed!(impl[T: Packed] for Vec<T>: |items, out| out.put_all(items.iter()), |input| input.list(T::read));
packed!(impl[T: Packed] for Box<[T]>: |items, out| out.put_all(items.iter()), |input| input.list(T::read).into());
packed! {
    impl[T: Packed] for Arc<[T]>:
    |items, out| out.put_all(items.iter()),
    |input| {
        let items = input.list(T::read);
        if items.is_empty() { Self::default() } else { items.into() }
    },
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
    |input| input.list(<(String, T)>::read).into_iter().collect(),
}

/// Stores an array or a tuple as its items, with nothing around them.
macro_rules! packed_rows {
    ($([$($generic:ident),*] $ty:ty: $shape:tt = $($item:ident)*;)*) => {$(
        packed! {
            impl[$($generic: Packed),*] for $ty:
            |$shape, out| { $(out.put($item);)* },
            |input| {
                $(let $item = input.get();)*
                $shape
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
    |input| input.get()..input.get(),
}
