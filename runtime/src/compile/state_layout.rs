//! Reserves each node's state, and names it so that it can move to other versions of the tree.

use std::sync::Arc;

use regraft_formats as formats;

use super::Builder;
use super::tree::Compiler;
use crate::base::TextHash;
use crate::program::{Field, Interface, Lasting, Layout, Lifetime, NodeIndex, NodeName, Packing, Word};

/// A [`Layout`], as far as it has been compiled.
#[derive(Default)]
pub(super) struct LayoutDraft {
    nodes: Vec<NodeName>,
    fields: Vec<Field>,
    pub sites: Vec<NodeIndex>,
    /// See [`NodeName::copy`].
    pub copy: TextHash,
    /// Kinds and field names, so that nodes share their text.
    words: foldhash::HashSet<Arc<str>>,
}

impl LayoutDraft {
    fn shared(&mut self, word: &str) -> Arc<str> {
        self.words.get(word).cloned().unwrap_or_else(|| {
            let word: Arc<str> = word.into();
            self.words.insert(word.clone());
            word
        })
    }

    /// `is_made_up` says whether the file lacks an id.
    pub fn finish(mut self, interface: &Interface, is_made_up: impl Fn(&str) -> bool) -> Layout {
        // Backwards, so that each child's hash is whole before it goes into its parent's.
        for index in (0..self.nodes.len()).rev() {
            let NodeName { parent, content, .. } = self.nodes[index];
            if index > 0 {
                let parent = &mut self.nodes[parent as usize];
                parent.content = TextHash(parent.content).with_number(content).0;
            }
            let node = &mut self.nodes[index];
            node.content = if is_made_up(&node.id) { content.max(1) } else { 0 };
        }
        Layout {
            nodes: self.nodes.into(),
            fields: self.fields.into(),
            keys: interface.keys.iter().map(|key| key.name.clone()).collect(),
            old_key_names: interface.keys.iter().map(|key| key.old_names.clone()).collect(),
            sites: self.sites.into(),
            content: interface.content,
        }
    }
}

impl Compiler<'_> {
    /// Names the node that has just been added.
    pub fn name_node(&mut self, doc: &formats::Node, parent: NodeIndex, kind: &str) {
        if self.declarations.only_checks() {
            return;
        }
        let mut content = TextHash::default();
        if !self.made_up_ids.is_empty() {
            content.feed(serde_json::to_string(&(kind, &doc.args, &doc.branch, &doc.remap)).unwrap_or_default());
        }
        let layout = &mut self.output.layout;
        let name = NodeName {
            id: doc.id.as_str().into(),
            kind: layout.shared(kind),
            parent,
            position: layout.nodes.len() as NodeIndex,
            copy: layout.copy.0,
            content: content.0,
            detail: None,
        };
        layout.nodes.push(name);
    }
}

// Snapshots store the names of fields, so a name can never change.
impl Builder<'_, '_> {
    /// Reserves a word for what the node remembers while it runs. It starts as 0.
    pub fn word(&mut self, name: &str) -> Word {
        let word = self.unnamed_words(1);
        self.add_field(name, None, Lifetime::Run, word, Packing::Whole);
        word
    }

    /// Reserves a word that belongs to the agent, which no swap, reload or patch resets.
    pub fn lasting_word(&mut self, lasting: Lasting) -> Word {
        let word = self.shared_word();
        self.add_field("lasting", None, Lifetime::Agent(lasting), word, Packing::Whole);
        word
    }

    /// Reserves words that hold several fields, and gives the first. [`Self::add_field`] names each field.
    pub fn unnamed_words(&mut self, count: usize) -> Word {
        let first = self.compiler.output.word_count;
        self.compiler.output.word_count += count as Word;
        first
    }

    /// Says that a snapshot of format 1, which has words by position, lacks this one.
    pub fn newer_word(&mut self, word: Word) -> Word {
        self.compiler.output.words_not_in_format_1.push(word);
        word
    }

    /// An unnamed word that an impulse's copy of the node shares with it.
    pub fn shared_word(&mut self) -> Word {
        let known = self.compiler.shared_words.get(self.doc.id.as_str()).copied();
        let word = known.unwrap_or_else(|| self.unnamed_words(1));
        self.compiler.shared_words.insert(&self.doc.id, word);
        word
    }

    /// Names a number in one of the node's words. It may be about one `child`.
    pub fn add_field(
        &mut self,
        name: &str,
        child: Option<NodeIndex>,
        lifetime: Lifetime,
        word: Word,
        packing: Packing,
    ) {
        let layout = &mut self.compiler.output.layout;
        let name = layout.shared(name);
        layout.fields.push(Field { node: self.index, child, name, lifetime, word, packing });
    }

    /// Reserves words for the cursors of `count` running children. Aborts, safe points and reloads follow them.
    pub fn lanes(&mut self, count: usize) -> Word {
        debug_assert!(self.node().lanes.is_empty(), "a node reserves all its lanes at once");
        let first = self.unnamed_words(count);
        self.node().lanes = first..first + count as Word;
        first
    }

    /// See [`NodeName::detail`].
    pub fn set_detail(&mut self, detail: Arc<str>) {
        if let Some(name) = self.compiler.output.layout.nodes.get_mut(self.index as usize) {
            name.detail = Some(detail);
        }
    }
}
