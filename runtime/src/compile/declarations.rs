//! What every tree is compiled against: the project file and the node kinds.

use std::sync::Arc;

use indexmap::IndexMap;
use regraft_formats::{
    Direction, NodeDescription, Param, ParamType, Problem, ProjectDoc, Role, SourceFile, Sources, Traits,
};

use super::digest::Digests;
use super::fields::unknown_fields;
use super::keys::resolve_type;
use super::layout::lay_out;
use super::{Builder, kinds};
use crate::base::{Complaint, Value, ValueType};
use crate::program::{
    ANY_DECLARED, GameFunction, GameKind, GameKindIndex, GameTraits, MAX_ARGUMENTS, Op, Parameter, ProjectLayout,
    Registered, Signature, ValueDecl, implementation,
};

const DESCRIPTION_FIELDS: [&str; 10] =
    ["role", "title", "label", "help", "icon", "category", "children", "params", "returns", "branch_params"];
const PARAM_FIELDS: [&str; 5] = ["type", "direction", "default", "optional", "help"];

pub(super) struct Declarations {
    pub project: ProjectDoc,
    pub layout: Arc<ProjectLayout>,
    pub kinds: IndexMap<String, DeclaredKind, foldhash::fast::RandomState>,
    /// The game's functions. They are declared as its nodes are.
    pub functions: IndexMap<String, DeclaredKind, foldhash::fast::RandomState>,
    /// Stands for the description of a kind that doesn't exist.
    pub unknown_kind: NodeDescription,
    pub problems: Vec<Problem>,
    /// The files that this was made from.
    pub files: Vec<Arc<SourceFile>>,
    /// Only a checker has these.
    pub digests: Option<Arc<Digests>>,
}

pub(super) struct DeclaredKind {
    pub description: NodeDescription,
    /// The file that declares it, for a game's node.
    pub file: Option<String>,
    implementation: Implementation,
}

#[derive(Clone, Copy)]
enum Implementation {
    BuiltIn(fn(&mut Builder) -> Op),
    Game(GameKindIndex, GameTraits),
    /// Declared in a file, but this game has no code for it.
    Missing,
}

impl DeclaredKind {
    /// What an expression calls, if this is the function `name`.
    pub fn function(&self, name: &str, project: &ProjectDoc) -> Result<GameFunction, Complaint> {
        let Implementation::Game(kind, _) = self.implementation else {
            return Err(Complaint::new(format!("this game doesn't implement `{name}`"), "register it in the game"));
        };
        signature(name, kind, &self.description, project).map_err(|complaint| complaint.about(format_args!("`{name}`")))
    }

    pub fn compile(&self, builder: &mut Builder) -> Op {
        match self.implementation {
            Implementation::BuiltIn(compile) => compile(builder),
            Implementation::Game(kind, traits) => kinds::game_node(builder, kind, traits),
            Implementation::Missing => {
                let message = format!("this game doesn't implement `{}`", builder.doc.kind);
                builder.error(&["kind"], message, "register it in the game, or disable the node");
                // Its arguments and children are checked all the same.
                kinds::game_node(builder, 0, GameTraits::default())
            }
        }
    }
}

impl Declarations {
    /// The project file and the node declarations among `sources`.
    pub fn files_of(sources: &Sources) -> impl Iterator<Item = &Arc<SourceFile>> {
        sources.files().filter(|file| file.project().is_some() || file.nodes().is_some())
    }

    /// With nothing `registered` there is no game: trees are only checked, and declaring a node is enough.
    pub fn new(sources: &Sources, registered: Option<&[Registered]>, previous: Option<&Self>) -> Self {
        let files: Vec<_> = Self::files_of(sources).cloned().collect();
        let project = sources.project().cloned().unwrap_or_default();
        let mut problems: Vec<_> = files.iter().flat_map(|file| file.conflicts()).collect();

        // Only agents need things to keep their places.
        let kept_layout = previous.filter(|_| registered.is_some()).map(|previous| &*previous.layout);
        let mut layout = kept_layout.cloned().unwrap_or_default();
        lay_out(&mut layout, &project, &mut problems);

        let mut this = Self {
            project,
            layout: Arc::default(),
            kinds: IndexMap::default(),
            functions: IndexMap::default(),
            unknown_kind: NodeDescription::new(Role::Composite),
            problems,
            files,
            digests: None,
        };
        this.read_kinds(registered, &mut layout.game_kinds);
        this.layout = Arc::new(layout);
        if registered.is_none() {
            let alike = previous.filter(|previous| previous.checks_nodes_as(&this));
            this.digests = Some(alike.and_then(|previous| previous.digests.clone()).unwrap_or_default());
        }
        this
    }

    /// Whether there is no game, so that no tree will run.
    pub fn only_checks(&self) -> bool {
        self.digests.is_some()
    }

    /// For a checker: whether `newer` differs only in having more world keys, or other defaults for them. A tree with
    /// no problems then still has none, unless it has a key of a new one's name.
    pub fn only_adds_world_keys(&self, newer: &Self) -> bool {
        let without_world = |of: &Self| ProjectDoc { world: Default::default(), ..of.project.clone() };
        self.only_checks() && self.checks_nodes_as(newer) && without_world(self) == without_world(newer)
    }

    /// Whether a node that is right under these is right under `other`. Defaults, help and archetypes may differ, and
    /// `other` may have more world keys.
    fn checks_nodes_as(&self, other: &Self) -> bool {
        let node_files =
            |of: &Self| -> Vec<_> { of.files.iter().filter(|file| file.nodes().is_some()).map(Arc::as_ptr).collect() };
        let ours = &self.project;
        let theirs = &other.project;
        node_files(self) == node_files(other)
            && ours.world.iter().all(|(name, our)| theirs.world.get(name).is_some_and(|their| their.ty == our.ty))
            // A key of that name would change what an enum's bare value means.
            && theirs.enums.values().flatten().all(|value| ours.world.contains_key(value) == theirs.world.contains_key(value))
            && ours.events.keys().eq(theirs.events.keys())
            && ours.events.values().zip(theirs.events.values()).all(|(our, their)| our.values == their.values)
            && ours.tokens.keys().eq(theirs.tokens.keys())
            && ours.tags == theirs.tags
            && ours.enums == theirs.enums
    }

    /// A game's node hides a built-in of its name, so that a built-in added later breaks no project.
    fn read_kinds(&mut self, registered: Option<&[Registered]>, game_kinds: &mut Vec<GameKind>) {
        for kind in kinds::built_in() {
            let implementation = Implementation::BuiltIn(kind.compile);
            let declared = DeclaredKind { description: kind.description, file: None, implementation };
            self.kinds.insert(kind.name.to_owned(), declared);
        }
        for file in self.files.clone() {
            let Some(doc) = file.nodes() else { continue };
            self.problems.extend(unknown_fields(file.path(), &doc.unknown, &["format", "nodes"], &[]));
            for (name, description) in &doc.nodes {
                self.check_description(file.path(), name, description);
                let stand_in = registered.map(|registered| implementation(ANY_DECLARED, description.role, registered));
                let implementation = match stand_in {
                    None => Implementation::Game(0, GameTraits::default()),
                    Some(Some(node)) => Implementation::Game(place_of(name, description.role, game_kinds), node.traits),
                    Some(None) => Implementation::Missing,
                };
                self.add_game_kind(name, description, Some(file.path()), implementation);
            }
        }
        for node in registered.into_iter().flatten().filter(|node| node.name != ANY_DECLARED) {
            let index = place_of(&node.name, node.description.role, game_kinds);
            self.add_game_kind(&node.name, &node.description, None, Implementation::Game(index, node.traits));
        }
    }

    fn add_game_kind(
        &mut self,
        name: &str,
        description: &NodeDescription,
        file: Option<&str>,
        implementation: Implementation,
    ) {
        let mut description = NodeDescription { traits: Traits::default(), ..description.clone() };
        if description.role == Role::Service {
            kinds::describe_as_service(&mut description);
        }
        // Ticks rely on a leaf having no children, and a decorator one.
        description.children = description.children.filter(|_| description.role == Role::Composite);
        let table = if description.role == Role::Function { &mut self.functions } else { &mut self.kinds };
        table.insert(name.to_owned(), DeclaredKind { description, file: file.map(str::to_owned), implementation });
    }

    fn check_description(&mut self, file: &str, name: &str, description: &NodeDescription) {
        self.problems.extend(unknown_fields(file, &description.unknown, &DESCRIPTION_FIELDS, &["nodes", name]));
        if let Some(other) = self.kinds.get(name).and_then(|kind| kind.file.as_ref()) {
            let problem = Problem::warning(file, format!("`{name}` is also declared in {other}, and this one wins"));
            self.problems.push(problem.in_field(&["nodes", name]).with_fix("remove one of them"));
        }
        if description.role == Role::Function
            && let Err(complaint) = signature(name, 0, description, &self.project)
        {
            let complaint = complaint.about(format_args!("the function `{name}`"));
            self.problems.push(complaint.into_error(file).in_field(&["nodes", name]));
        }
        for (param_name, param) in &description.params {
            let field = ["nodes", name, "params", param_name];
            self.problems.extend(unknown_fields(file, &param.unknown, &PARAM_FIELDS, &field));
            if let Err(complaint) = check_param(param, &self.project) {
                let complaint = complaint.about(format_args!("`{param_name}` of `{name}`"));
                self.problems.push(complaint.into_error(file).in_field(&field));
            }
        }
    }
}

fn signature(
    name: &str,
    kind: GameKindIndex,
    description: &NodeDescription,
    project: &ProjectDoc,
) -> Result<GameFunction, Complaint> {
    let no_result = || Complaint::new("it has no result", "give its type in `returns`");
    let returns = resolve_type(description.returns.as_ref().ok_or_else(no_result)?, project)?;
    if description.params.len() > MAX_ARGUMENTS {
        return Err(Complaint::new(format!("it has more than {MAX_ARGUMENTS} parameters"), "give it fewer"));
    }
    let mut params = Vec::new();
    for (name, param) in &description.params {
        if param.direction != Direction::In {
            return Err(Complaint::new(format!("it can't write `{name}`"), "make it an action or a service"));
        }
        let (ty, default) = check_param(param, project)?;
        params.push(ValueDecl { name: name.as_str().into(), old_names: Vec::new(), ty, default });
    }
    let required_count = description.params.values().rposition(Param::is_required).map_or(0, |last| last + 1);
    Ok(GameFunction { name: name.into(), kind, params: params.into(), required_count, returns })
}

/// Gives its type and its default.
fn check_param(param: &Param, project: &ProjectDoc) -> Result<(ValueType, Value), Complaint> {
    let ParamType::Value(ty) = &param.ty else {
        return Err(Complaint::new(
            format!("only built-in nodes take a {}", param.ty),
            "use a key's type, such as int",
        ));
    };
    let ty = resolve_type(ty, project)?;
    let default = param.default.as_ref().map_or_else(|| Ok(ty.empty_value()), |default| ty.fit_json(default))?;
    Ok((ty, default))
}

/// A kind's place in the list, to which it is added if it is new.
fn place_of(name: &str, role: Role, game_kinds: &mut Vec<GameKind>) -> GameKindIndex {
    let known = game_kinds.iter().position(|kind| kind.name == name && kind.role == role);
    let position = known.unwrap_or_else(|| {
        game_kinds.push(GameKind { name: name.to_owned(), role });
        game_kinds.len() - 1
    });
    position as GameKindIndex
}

/// What trees are compiled against, of a game's `description`.
pub(crate) fn signature_of(description: &NodeDescription) -> Signature {
    let params = description.params.iter().filter_map(|(name, param)| {
        let ParamType::Value(ty) = &param.ty else { return None };
        let default = param.default.as_ref().and_then(Value::from_json);
        Some(Parameter { name: name.as_str().into(), ty: ty.clone(), direction: param.direction, default })
    });
    Signature { role: description.role, params: params.collect(), returns: description.returns.clone() }
}
