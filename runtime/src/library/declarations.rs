//! What every tree is compiled against: the project file and the node kinds.

use std::sync::Arc;

use indexmap::IndexMap;
use regraft_formats::{
    NodeDescription, PROJECT_FILE, ParamType, Problem, ProjectDoc, Role, SourceFile, Sources, did_you_mean,
};

use crate::Value;
use crate::compile::{Builder, Digests, check_key, unknown_fields};
use crate::game::{ANY_DECLARED, Native};
use crate::nodes::{self, Op};
use crate::value::ValueType;

const MAX_TAGS: usize = u64::BITS as usize;

pub(crate) struct Declarations {
    pub project: ProjectDoc,
    pub kinds: IndexMap<String, Kind, foldhash::fast::RandomState>,
    pub unknown_kind: NodeDescription,
    /// Every world key there has been. Like `tags` it only grows, so that an agent on an older tree finds each
    /// where it was.
    pub world: Vec<WorldKey>,
    /// The tag of each bit.
    pub tags: Vec<String>,
    pub problems: Vec<Problem>,
    /// The files that this was made from.
    pub files: Vec<Arc<SourceFile>>,
    /// Only a checker has these.
    pub digests: Option<Arc<Digests>>,
}

#[derive(Clone)]
pub(crate) struct WorldKey {
    pub name: Arc<str>,
    pub hash: u64,
    pub ty: ValueType,
    pub default: Value,
    /// Whether the project still declares it.
    pub is_current: bool,
}

pub(crate) struct Kind {
    pub description: NodeDescription,
    /// The file that declares it, for a game's node.
    pub file: Option<String>,
    pub implementation: Implementation,
}

#[derive(Clone, Copy)]
pub(crate) enum Implementation {
    BuiltIn(fn(&mut Builder) -> Op),
    Game(Binding),
    /// Declared in a file, but this game has no code for it.
    Missing,
}

/// Which of the game's registrations runs a node.
#[derive(Clone, Copy, Default)]
pub(crate) struct Binding {
    pub handler: u32,
    pub has_state: bool,
    pub is_external: bool,
}

impl Kind {
    pub fn compile(&self, builder: &mut Builder) -> Op {
        match self.implementation {
            Implementation::BuiltIn(compile) => compile(builder),
            Implementation::Game(binding) => nodes::game_node(builder, binding),
            Implementation::Missing => {
                let message = format!("this game doesn't implement `{}`", builder.doc.kind);
                builder.error(&["kind"], message, "register it in the game, or disable the node");
                nodes::game_node(builder, Binding::default())
            }
        }
    }
}

impl Declarations {
    pub fn files_of(sources: &Sources) -> impl Iterator<Item = &Arc<SourceFile>> {
        sources.files().filter(|file| file.project().is_some() || file.nodes().is_some())
    }

    /// `natives` is what the game registered. With none, there is no game, and declaring a node is enough.
    pub fn new(sources: &Sources, natives: Option<&[Native]>, previous: Option<&Self>) -> Self {
        let mut this = Self {
            project: sources.project().cloned().unwrap_or_default(),
            kinds: IndexMap::default(),
            unknown_kind: NodeDescription::new(Role::Composite),
            world: previous.map(|previous| previous.world.clone()).unwrap_or_default(),
            tags: previous.map(|previous| previous.tags.clone()).unwrap_or_default(),
            problems: Vec::new(),
            files: Self::files_of(sources).cloned().collect(),
            digests: None,
        };
        this.problems.extend(this.files.iter().flat_map(|file| file.conflicts()));
        this.read_project(natives.is_some());
        this.read_kinds(natives);
        let kept = previous.filter(|previous| previous.checks_nodes_as(&this)).and_then(|it| it.digests.clone());
        this.digests = natives.is_none().then(|| kept.unwrap_or_default());
        this
    }

    /// Whether a node that is right under these is right under `other`. Defaults, help and archetypes may differ.
    fn checks_nodes_as(&self, other: &Self) -> bool {
        let [(ours, our_nodes), (theirs, their_nodes)] = [self, other]
            .map(|it| (&it.project, it.files.iter().filter(|file| file.nodes().is_some()).map(Arc::as_ptr)));
        let [our_world, their_world] = [ours, theirs].map(|it| it.world.iter().map(|(name, key)| (name, &key.ty)));
        our_nodes.eq(their_nodes)
            && our_world.eq(their_world)
            && ours.events.keys().eq(theirs.events.keys())
            && (&ours.tags, &ours.enums) == (&theirs.tags, &theirs.enums)
    }

    pub fn world_key(&self, name: &str) -> Option<(u32, &WorldKey)> {
        (0..).zip(&self.world).find(|(_, key)| key.is_current && *key.name == *name)
    }

    /// The bits of these tags, or the first that the project doesn't declare.
    pub fn tag_bits<'t>(&self, tags: impl IntoIterator<Item = &'t str>) -> Result<u64, &'t str> {
        tags.into_iter().try_fold(0, |bits, tag| {
            let is_declared = self.project.tags.iter().any(|declared| declared == tag);
            let bit = self.tags.iter().position(|known| known == tag).filter(|_| is_declared).ok_or(tag)?;
            Ok(bits | 1 << bit)
        })
    }

    pub fn tag_names(&self, bits: u64) -> impl Iterator<Item = &str> {
        self.tags.iter().enumerate().filter(move |(bit, _)| bits & 1 << bit != 0).map(|(_, tag)| tag.as_str())
    }

    pub fn unknown_tag(&self, tag: &str) -> (String, String) {
        let known = self.project.tags.iter().map(String::as_str);
        (format!("there is no tag `{tag}`"), did_you_mean(tag, known, "add it to `tags` in regraft.json"))
    }

    fn read_project(&mut self, has_agents: bool) {
        let Self { project, world, tags, problems, .. } = self;
        let fields = ["format", "world", "tags", "enums", "key_sets", "events", "archetypes"];
        problems.extend(unknown_fields(PROJECT_FILE, &project.unknown, &fields, &[]));
        if !has_agents {
            world.clear();
            tags.clear();
        }
        world.iter_mut().for_each(|key| key.is_current = false);
        for (name, key) in &project.world {
            let (ty, default) = check_key((PROJECT_FILE, &["world", name]), key, project, problems);
            let key =
                WorldKey { name: name.as_str().into(), hash: crate::key::hash(name), ty, default, is_current: true };
            match world.iter_mut().find(|old| old.name == key.name && old.ty.ty == key.ty.ty) {
                Some(old) => *old = key,
                None => world.push(key),
            }
        }
        for (set, keys) in &project.key_sets {
            for (name, key) in keys {
                check_key((PROJECT_FILE, &["key_sets", set, name]), key, project, problems);
            }
        }
        for (name, _) in project.enums.iter().filter(|(_, values)| values.is_empty()) {
            let problem = Problem::error(PROJECT_FILE, format!("the enum `{name}` has no values"));
            problems.push(problem.in_field(&["enums", name]).with_fix("give it at least one"));
        }
        for tag in &project.tags {
            if !tags.contains(tag) {
                tags.push(tag.clone());
            }
        }
        if tags.len() > MAX_TAGS {
            tags.truncate(MAX_TAGS);
            let problem = Problem::error(PROJECT_FILE, format!("there are more than {MAX_TAGS} tags"));
            let fix = "use bool keys for some; a running game also counts the tags removed since it started";
            problems.push(problem.in_field(&["tags"]).with_fix(fix));
        }
    }

    /// A game's node hides a built-in of its name, so that a built-in added later breaks no project.
    fn read_kinds(&mut self, natives: Option<&[Native]>) {
        for kind in nodes::built_in() {
            let implementation = Implementation::BuiltIn(kind.compile);
            self.kinds.insert(kind.name.to_owned(), Kind { description: kind.description, file: None, implementation });
        }
        for file in self.files.clone() {
            let Some(doc) = file.nodes() else { continue };
            self.problems.extend(unknown_fields(file.path(), &doc.unknown, &["format", "nodes"], &[]));
            for (name, description) in &doc.nodes {
                self.check_description(file.path(), name, description);
                let stand_in = |natives: &[Native]| {
                    let mut stand_ins = natives.iter().filter(|native| native.name == ANY_DECLARED);
                    stand_ins.rfind(|native| native.description.role == description.role).map(|native| native.binding)
                };
                let implementation = natives.map_or(Some(Binding::default()), stand_in);
                let implementation = implementation.map_or(Implementation::Missing, Implementation::Game);
                self.add_game_kind(name, description, Some(file.path()), implementation);
            }
        }
        for native in natives.into_iter().flatten().filter(|native| native.name != ANY_DECLARED) {
            self.add_game_kind(&native.name, &native.description, None, Implementation::Game(native.binding));
        }
    }

    fn add_game_kind(
        &mut self,
        name: &str,
        description: &NodeDescription,
        file: Option<&str>,
        implementation: Implementation,
    ) {
        let mut description = description.clone();
        if description.role == Role::Service {
            nodes::add_interval_params(&mut description);
        }
        // The engine relies on a leaf having no children, and a decorator one.
        description.children = description.children.filter(|_| description.role == Role::Composite);
        self.kinds.insert(name.to_owned(), Kind { description, file: file.map(str::to_owned), implementation });
    }

    fn check_description(&mut self, file: &str, name: &str, description: &NodeDescription) {
        let fields = ["role", "title", "label", "help", "icon", "category", "children", "params", "branch_params"];
        self.problems.extend(unknown_fields(file, &description.unknown, &fields, &["nodes", name]));
        if let Some(other) = self.kinds.get(name).and_then(|kind| kind.file.as_ref()) {
            let problem = Problem::warning(file, format!("`{name}` is also declared in {other}, and this one wins"));
            self.problems.push(problem.in_field(&["nodes", name]).with_fix("remove one of them"));
        }
        for (param_name, param) in &description.params {
            let field = ["nodes", name, "params", param_name];
            let fields = ["type", "direction", "default", "optional", "help"];
            self.problems.extend(unknown_fields(file, &param.unknown, &fields, &field));
            let checked = match &param.ty {
                ParamType::Value(ty) => ValueType::resolve(ty, &self.project)
                    .and_then(|ty| param.default.iter().try_for_each(|default| ty.literal(default).map(drop))),
                other => {
                    Err((format!("only built-in nodes take a {other}"), "use a key's type, such as int".to_owned()))
                }
            };
            if let Err((message, fix)) = checked {
                let problem = Problem::error(file, format!("`{param_name}` of `{name}`: {message}"));
                self.problems.push(problem.in_field(&field).with_fix(fix));
            }
        }
    }
}
