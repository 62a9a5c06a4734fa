//! What a caller may see.

use std::fmt;

use loop_schema::Scope;

const ALL: [Scope; 3] = [Scope::Personal, Scope::Project, Scope::Org];

/// The set of scopes that a caller sees. The default is `personal` alone.
///
/// ```
/// use loop_store::{Scopes, loop_schema::Scope};
///
/// let editor = Scopes::of_role("editor");
/// assert!(editor.contains(Scope::Project) && !editor.contains(Scope::Org));
/// assert_eq!(Scopes::of_role("guest"), Scopes::from_iter([Scope::Personal]));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scopes(u8);

impl Scopes {
    /// The scopes of a Knowtation role: `editor` also sees `project`, and `admin` sees all three.
    /// Any other role sees `personal` alone.
    pub fn of_role(role: &str) -> Self {
        match role {
            "admin" => Self::from_iter(ALL),
            "editor" => Self::from_iter([Scope::Personal, Scope::Project]),
            _ => Self::default(),
        }
    }

    /// Whether the caller sees this scope.
    pub fn contains(self, scope: Scope) -> bool {
        self.0 & (1 << scope as u8) != 0
    }

    pub(crate) fn highest(self) -> Scope {
        self.iter().last().unwrap_or(Scope::Personal)
    }

    fn iter(self) -> impl Iterator<Item = Scope> {
        ALL.into_iter().filter(move |&scope| self.contains(scope))
    }
}

impl Default for Scopes {
    fn default() -> Self {
        Self::from_iter([Scope::Personal])
    }
}

impl FromIterator<Scope> for Scopes {
    fn from_iter<I: IntoIterator<Item = Scope>>(scopes: I) -> Self {
        Self(scopes.into_iter().fold(0, |set, scope| set | (1 << scope as u8)))
    }
}

impl fmt::Debug for Scopes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
