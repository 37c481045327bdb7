//! Reads Apalache's `@type` and `@typeAlias` comments.

use rustc_hash::FxHashMap;

use crate::syntax::Type;

/// What each alias stands for.
#[derive(Clone, Default)]
pub(super) struct Aliases(FxHashMap<String, Type>);

/// The bodies of `@name: body;` and `@name("body")`, without `//` comments.
fn bodies<'c>(comments: &'c str, name: &'c str) -> impl Iterator<Item = String> {
    comments.split(name).skip(1).filter_map(|rest| {
        let uncommented: Vec<&str> = rest.lines().map(|line| line.split("//").next().unwrap_or(line)).collect();
        let rest = uncommented.join(" ");
        match rest.trim_start().strip_prefix(':') {
            Some(rest) => rest.split_once(';').map(|(body, _)| body.to_owned()),
            None => rest.strip_prefix("(\"")?.split_once('"').map(|(body, _)| body.to_owned()),
        }
    })
}

impl Aliases {
    /// Reads the aliases in some comments. One may use a later one, so this repeats until no more can be read.
    pub(super) fn collect<'c>(&mut self, comments: impl Iterator<Item = &'c String>) {
        const MAX_ALIASES: usize = 200;
        const MAX_LENGTH: usize = 10_000;
        let mut unread: Vec<String> = comments.flat_map(|text| bodies(text, "@typeAlias")).take(MAX_ALIASES).collect();
        let mut before = usize::MAX;
        while unread.len() < std::mem::replace(&mut before, unread.len()) {
            unread.retain(|alias| {
                let Some((name, body)) = alias.split_once('=') else { return false };
                let parsed = self.parse(body).ok().filter(|parsed| parsed.to_string().len() <= MAX_LENGTH);
                parsed.map(|parsed| self.0.insert(name.trim().to_owned(), parsed)).is_none()
            });
        }
    }

    pub(super) fn include(&mut self, other: &Aliases) {
        self.0.extend(other.0.iter().map(|(name, ty)| (name.clone(), ty.clone())));
    }

    /// The type that some comments give, if they give one.
    pub(super) fn annotation(&self, comments: &str) -> Option<Result<Type, String>> {
        bodies(comments, "@type").next().map(|body| self.parse(&body))
    }

    fn parse(&self, text: &str) -> Result<Type, String> {
        Type::parse(text, &|name| self.0.get(name).cloned())
    }
}
