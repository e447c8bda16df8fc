//! A main tree's keys, laid out for the game's writes, which come for every agent in every frame.

use super::{Address, BoundTree};
use crate::base::changes::Changes;
use crate::base::hash;
use crate::program::{Encoding, KeyIndex, KeySource, Thresholds, Word, rough, stays_clear, written_bit};

/// A hash table of the actor keys, by their names and old names. The tree in a slot has an empty one.
#[derive(Default)]
pub(crate) struct HostKeys {
    /// Its length is a power of two, and most of it is free.
    table: Box<[HostKey]>,
}

/// All that a write to one actor key needs.
#[derive(Clone)]
pub(crate) struct HostKey {
    hash: u64,
    pub index: KeyIndex,
    pub place: KeyPlace,
    /// The numbers that the main tree and its default subtrees compare it with. A NaN stands for any change.
    numbers: Box<[f32]>,
    /// The actor keys that they compare it with.
    keys: Box<[(Encoding, Word)]>,
}

/// The part of a [`HostKey`] that most writes need.
#[derive(Clone, Copy)]
pub(crate) struct KeyPlace {
    /// None for a free place in the table.
    pub encoding: Option<Encoding>,
    pub offset: Word,
    /// The same if it is a float, and otherwise past any agent's words. One bounds check then tests its type too.
    pub float_offset: Word,
    pub change_bit: Changes,
    written_word: Word,
    written_bit: u64,
    /// Its numbers, filled up with infinities. If it has more thresholds than these, they are NaNs.
    few_numbers: [f32; 4],
}

impl HostKeys {
    pub(super) fn new(main: &BoundTree) -> Self {
        let keys = (0..).zip(main.tree.interface.keys.iter());
        let keys = keys.filter(|&(index, _)| main.addresses[index as usize].is_own());
        let mut names: Vec<_> = keys.clone().map(|(index, key)| (key.hash, index)).collect();
        // A game that was built before a rename still finds the key, unless another has taken its name.
        names.extend(keys.flat_map(|(index, key)| key.old_names.iter().map(move |name| (hash(name), index))));
        names.sort_by_key(|&(hash, _)| hash);
        names.dedup_by_key(|&mut (hash, _)| hash);

        let mut thresholds = vec![Thresholds::default(); main.addresses.len()];
        gather(main, 0, &mut thresholds);
        let mut table = vec![HostKey::free(); (4 * names.len()).next_power_of_two()].into_boxed_slice();
        for &(hash, index) in names.iter().filter(|&&(_, index)| main.key(index).source != KeySource::Local) {
            let mut place = first_place(hash) % table.len();
            while table[place].place.encoding.is_some() {
                place = (place + 1) % table.len();
            }
            table[place] = HostKey::new(main, hash, index, &thresholds[index as usize]);
        }
        Self { table }
    }

    #[inline]
    pub fn find(&self, hash: u64) -> Option<&HostKey> {
        let places = (0..self.table.len()).map(|step| first_place(hash).wrapping_add(step) & (self.table.len() - 1));
        let mut keys = places.map(|place| &self.table[place]).take_while(|key| key.place.encoding.is_some());
        keys.find(|key| key.hash == hash)
    }

    /// As [`Self::find`], but it misses the few keys that another has pushed aside.
    #[inline(always)]
    pub fn find_at_once(&self, hash: u64) -> Option<&KeyPlace> {
        let key = self.table.get(first_place(hash) & self.table.len().wrapping_sub(1))?;
        (key.hash == hash).then_some(&key.place)
    }
}

#[inline(always)]
fn first_place(hash: u64) -> usize {
    (hash >> 32) as usize ^ (hash as usize >> 8 & 0xffff)
}

impl HostKey {
    fn free() -> Self {
        Self { hash: 0, index: 0, place: KeyPlace::NOWHERE, numbers: Box::default(), keys: Box::default() }
    }

    fn new(main: &BoundTree, hash: u64, index: KeyIndex, thresholds: &Thresholds) -> Self {
        // A member must tick to pass a group key on.
        let is_any_change = thresholds.is_any_change || main.key(index).source == KeySource::Group;
        let numbers: Box<[f32]> = if is_any_change { [f32::NAN].into() } else { thresholds.numbers[..].into() };
        let keys: Box<[_]> =
            thresholds.keys.iter().map(|&key| (main.key(key).encoding, main.key(key).offset)).collect();
        let mut few_numbers = KeyPlace::NOWHERE.few_numbers;
        if keys.is_empty() && numbers.len() <= few_numbers.len() {
            few_numbers = std::array::from_fn(|place| numbers.get(place).copied().unwrap_or(f32::INFINITY));
        }
        let Address { encoding, offset, change_bit, .. } = main.addresses[index as usize];
        let (written_word, written_bit) = written_bit(index);
        let written_word = written_word as Word;
        let float_offset = if encoding == Encoding::Float { offset } else { Word::MAX };
        let place = KeyPlace {
            encoding: Some(encoding),
            offset,
            float_offset,
            change_bit,
            written_word,
            written_bit,
            few_numbers,
        };
        Self { hash, index, place, numbers, keys }
    }

    /// Whether a change between these [`rough`] values leaves every test's answer as it was.
    #[inline]
    pub fn changes_no_test(&self, old: f32, new: f32, words: &[u64]) -> bool {
        let value_of = |&(encoding, offset): &(Encoding, Word)| rough(encoding, words[offset as usize]);
        self.numbers.iter().all(|&number| stays_clear(old, new, number))
            && self.keys.iter().all(|key| stays_clear(old, new, value_of(key)))
    }
}

impl KeyPlace {
    pub const NOWHERE: Self = Self {
        encoding: None,
        offset: 0,
        float_offset: Word::MAX,
        change_bit: 0,
        written_word: 0,
        written_bit: 0,
        few_numbers: [f32::NAN; 4],
    };

    /// As [`HostKey::changes_no_test`] in a few instructions, but it may say no where that says yes.
    #[inline(always)]
    pub fn surely_changes_no_test(&self, old: f32, new: f32) -> bool {
        // No short circuit, so that all four are tested at once.
        self.few_numbers.iter().fold(true, |is_clear, number| is_clear & ((old - number) * (new - number) > 0.0))
    }

    #[inline(always)]
    pub fn mark_written(&self, words: &mut [u64]) {
        words[self.written_word as usize] |= self.written_bit;
    }
}

/// Adds what a tree that is `depth` levels in, and its defaults, compare the main tree's keys with.
fn gather(bound: &BoundTree, depth: u16, of_main: &mut [Thresholds]) {
    for (key, own) in &bound.tree.tested.keys {
        let Some(address) = bound.address_in_main(*key, depth) else { continue };
        let all = &mut of_main[address.key as usize];
        all.is_any_change |= own.is_any_change;
        for &number in &own.numbers {
            all.add_number(number);
        }
        for &other in &own.keys {
            match bound.address_in_main(other, depth) {
                Some(other) => all.add_key(other.key),
                None => all.is_any_change = true,
            }
        }
    }
    for default in bound.sites.iter().filter_map(|site| site.default.as_ref()) {
        gather(default, depth + 1, of_main);
    }
}

impl BoundTree {
    /// Where the main tree stores a `key` of this tree, which is `depth` levels in. None if it is stored elsewhere.
    pub fn address_in_main(&self, key: KeyIndex, depth: u16) -> Option<Address> {
        Some(self.addresses[key as usize]).filter(|address| address.levels_out == depth)
    }

    /// See [`Self::tested_outside`].
    pub(super) fn find_tested_outside(&self) -> Changes {
        if self.tree.tested.is_polled {
            return Changes::MAX;
        }
        let addresses = self.tree.tested.keys.iter().map(|(key, _)| &self.addresses[*key as usize]);
        let own = addresses.filter(|address| !address.is_own()).fold(0, |bits, address| bits | address.change_bit);
        self.sites.iter().flat_map(|site| &site.default).fold(own, |bits, default| bits | default.tested_outside)
    }
}
