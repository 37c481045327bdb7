//! Walks a tree, and says which names are in scope at each node.

use super::{AT, Expr, Kind, Selector, Spec, Unit};
use crate::syntax::Name;

/// A node's identity, for as long as its tree is not changed or moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(usize);

/// A node's place in a specification: the index of a root, then of each child on the way down.
pub type Path = Vec<usize>;

/// Defines the shared and the mutable form of each traversal together, so that their orders agree.
macro_rules! traversals {
    ($children:ident, $roots:ident, $at:ident, $iter:ident $(, $mut:tt)?) => {
        impl Expr {
            /// The direct sub-expressions, in the order in which they are evaluated.
            pub fn $children(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                let mut children = Vec::new();
                match &$($mut)? self.kind {
                    Kind::Bool(_) | Kind::Int(_) | Kind::Str(_) => {}
                    Kind::Call(_, args) | Kind::Op(_, args) => children.extend(args),
                    Kind::Member(_, args, member) => {
                        // The member's name is not in this scope, but its arguments are.
                        children.extend(args);
                        children.extend(member.$children());
                    }
                    Kind::Bind(_, bounds, body) => {
                        children.extend(bounds.$iter().flat_map(|bound| &$($mut)? bound.set));
                        children.push(&$($mut)? **body);
                    }
                    Kind::Let(units, body) => {
                        children.extend(units.$iter().flat_map(Unit::$roots));
                        children.push(&$($mut)? **body);
                    }
                    Kind::Case(arms, other) => {
                        children.extend(arms.$iter().flat_map(|(guard, value)| [guard, value]));
                        children.extend(other.$iter().map(|other| &$($mut)? **other));
                    }
                    Kind::Record(fields) | Kind::RecordSet(fields) => {
                        children.extend(fields.$iter().map(|(_, value)| value));
                    }
                    Kind::Field(inner, _) | Kind::Lambda(_, inner) | Kind::Label(_, _, inner) => {
                        children.push(&$($mut)? **inner);
                    }
                    Kind::Except(base, updates) => {
                        children.push(&$($mut)? **base);
                        for update in updates {
                            children.extend(update.path.$iter().filter_map(|selector| match selector {
                                Selector::Index(index) => Some(index),
                                Selector::Field(_) => None,
                            }));
                            children.push(&$($mut)? update.value);
                        }
                    }
                }
                children
            }
        }

        impl Unit {
            /// The outermost expressions.
            pub fn $roots(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match self {
                    Unit::Variable(_) | Unit::Constant(_) | Unit::Recursive(_) => Vec::new(),
                    Unit::Def(def) => vec![&$($mut)? def.body],
                    Unit::Instance(instance) => instance.with.$iter().map(|(_, value)| value).collect(),
                    Unit::Assume(assumption) => vec![assumption],
                    Unit::Module(module) => module.units.$iter().flat_map(Unit::$roots).collect(),
                }
            }
        }

        impl Spec {
            /// The outermost expressions of all modules.
            pub fn $roots(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                self.modules.$iter().flat_map(|module| &$($mut)? module.units).flat_map(Unit::$roots).collect()
            }

            pub fn $at(&$($mut)? self, path: &[usize]) -> &$($mut)? Expr {
                let root = self.$roots().swap_remove(path[0]);
                path[1..].iter().fold(root, |expr, &child| expr.$children().swap_remove(child))
            }
        }
    };
}

traversals!(children, roots, at, iter);
traversals!(children_mut, roots_mut, at_mut, iter_mut, mut);

impl Unit {
    /// The unit's name and the names of its parameters.
    fn declared(&self) -> impl Iterator<Item = &Name> {
        self.name().into_iter().chain(self.params().iter().map(|param| &param.name))
    }

    /// For each root, the parameters that it can see.
    fn parameters(&self) -> Vec<Vec<Name>> {
        match self {
            Unit::Module(module) => module.units.iter().flat_map(Unit::parameters).collect(),
            _ => vec![self.params().iter().map(|param| param.name.clone()).collect(); self.roots().len()],
        }
    }
}

impl Expr {
    pub fn id(&self) -> NodeId {
        NodeId(std::ptr::from_ref(self).addr())
    }

    /// Each child, with the names that this node binds in it.
    pub fn scoped_children(&self) -> Vec<(&Expr, Vec<Name>)> {
        let children = self.children();
        let mut names = vec![Vec::new(); children.len()];
        match &self.kind {
            Kind::Bind(_, bounds, _) => {
                names[children.len() - 1] = bounds.iter().flat_map(|bound| bound.pattern.names()).cloned().collect();
            }
            Kind::Lambda(params, _) => names[0].clone_from(params),
            Kind::Let(units, _) => {
                names = units.iter().flat_map(Unit::parameters).chain([Vec::new()]).collect();
                names.iter_mut().for_each(|names| names.extend(units.iter().filter_map(Unit::name).cloned()));
            }
            Kind::Except(_, updates) => {
                for (child, names) in children.iter().zip(&mut names) {
                    if updates.iter().any(|update| update.value.id() == child.id()) {
                        names.push(AT.into());
                    }
                }
            }
            _ => {}
        }
        children.into_iter().zip(names).collect()
    }

    /// Whether a child passes a test. For the commonest nodes it avoids allocating the list of children.
    fn has_child<'a>(&'a self, test: impl FnMut(&'a Expr) -> bool) -> bool {
        match &self.kind {
            Kind::Call(_, args) | Kind::Op(_, args) => args.iter().any(test),
            _ => self.children().into_iter().any(test),
        }
    }

    /// Visits this node and then all below it.
    pub fn for_each<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.has_child(|child| {
            child.for_each(visit);
            false
        });
    }

    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.has_child(|child| child.any(test))
    }

    /// The names used here that are not bound here, with repeats.
    pub fn free_names(&self) -> Vec<&Name> {
        let mut free = match &self.kind {
            Kind::Call(name, _) | Kind::Member(name, ..) => vec![name],
            _ => Vec::new(),
        };
        for (child, bound) in self.scoped_children() {
            free.extend(child.free_names().into_iter().filter(|name| !bound.contains(name)));
        }
        free
    }

    /// Appends the path to `node`, or leaves `path` as it was and returns false.
    fn find(&self, node: NodeId, path: &mut Path) -> bool {
        self.id() == node || find_among(self.children(), node, path)
    }
}

fn find_among(candidates: Vec<&Expr>, node: NodeId, path: &mut Path) -> bool {
    candidates.into_iter().enumerate().any(|(index, candidate)| {
        path.push(index);
        candidate.find(node, path) || path.pop().is_none()
    })
}

fn visit_with_paths<'a>(terms: Vec<&'a Expr>, path: &mut Path, visit: &mut impl FnMut(&Path, &'a Expr)) {
    for (index, term) in terms.into_iter().enumerate() {
        path.push(index);
        visit(path, term);
        visit_with_paths(term.children(), path, visit);
        path.pop();
    }
}

impl Spec {
    pub fn path_of(&self, node: NodeId) -> Option<Path> {
        let mut path = Path::new();
        find_among(self.roots(), node, &mut path).then_some(path)
    }

    /// The paths of the nodes that pass a test, in pre-order.
    pub fn paths_where(&self, test: &dyn Fn(&Expr) -> bool) -> Vec<Path> {
        let mut found = Vec::new();
        visit_with_paths(self.roots(), &mut Path::new(), &mut |path, term| {
            found.extend(test(term).then(|| path.clone()))
        });
        found
    }

    /// Every node with its path, in pre-order.
    pub fn nodes(&self) -> Vec<(Path, &Expr)> {
        let mut nodes = Vec::new();
        visit_with_paths(self.roots(), &mut Path::new(), &mut |path, term| nodes.push((path.clone(), term)));
        nodes
    }

    /// Every name that is declared, defined or bound anywhere.
    pub fn bound_names(&self) -> Vec<Name> {
        let mut names: Vec<Name> = self.units().into_iter().flat_map(Unit::declared).cloned().collect();
        names.extend(self.libraries.iter().flat_map(|library| &library.units).filter_map(Unit::name).cloned());
        for root in self.roots() {
            root.for_each(&mut |expr| match &expr.kind {
                Kind::Bind(_, bounds, _) => {
                    names.extend(bounds.iter().flat_map(|bound| bound.pattern.names()).cloned())
                }
                Kind::Lambda(params, _) => names.extend_from_slice(params),
                Kind::Let(units, _) => names.extend(units.iter().flat_map(Unit::declared).cloned()),
                _ => {}
            });
        }
        names
    }

    /// A name that starts with `stem` and is bound nowhere in the specification.
    pub fn fresh_name(&self, stem: &str) -> Name {
        let taken = self.bound_names();
        let numbers = taken.iter().filter_map(|name| name.strip_prefix(stem)?.parse::<u32>().ok());
        format!("{stem}{}", numbers.max().map_or(1, |highest| u64::from(highest) + 1)).into()
    }
}
