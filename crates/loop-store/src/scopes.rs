//! What a caller may see.

use std::fmt;

use loop_schema::Scope;

const ALL: [Scope; 3] = [Scope::Personal, Scope::Project, Scope::Org];

/// How many different [`Scopes`] there are.
pub(crate) const SCOPE_SETS: usize = 1 << ALL.len();

/// Each role, with how many of the scopes it sees.
const ROLES: [(&str, usize); 3] = [("viewer", 1), ("editor", 2), ("admin", 3)];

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
    /// Any other role sees `personal` alone. Case and outer spaces do not matter.
    pub fn of_role(role: &str) -> Self {
        scope_count(role).map_or_else(Self::default, |count| ALL.into_iter().take(count).collect())
    }

    /// Whether the role is `viewer`, `editor` or `admin`.
    ///
    /// ```
    /// # use loop_store::Scopes;
    /// assert!(Scopes::knows_role(" Admin") && !Scopes::knows_role("amdin"));
    /// ```
    pub fn knows_role(role: &str) -> bool {
        scope_count(role).is_some()
    }

    /// Whether the caller sees this scope.
    pub fn contains(self, scope: Scope) -> bool {
        self.0 & (1 << scope as u8) != 0
    }

    pub(crate) fn highest(self) -> Scope {
        self.iter().last().unwrap_or(Scope::Personal)
    }

    /// A number below [`SCOPE_SETS`] that no other set has.
    pub(crate) fn index(self) -> usize {
        self.0.into()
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

fn scope_count(role: &str) -> Option<usize> {
    ROLES.iter().find(|(name, _)| name.eq_ignore_ascii_case(role.trim())).map(|(_, count)| *count)
}
