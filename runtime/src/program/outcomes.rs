//! The ways in which a branch can finish.

use regraft_terms::Outcome;

/// A set of results.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Outcomes {
    pub success: bool,
    pub failure: bool,
}

pub(crate) fn opposite(outcome: Outcome) -> Outcome {
    match outcome {
        Outcome::Success => Outcome::Failure,
        Outcome::Failure => Outcome::Success,
    }
}

impl Outcomes {
    pub const ANY: Self = Self { success: true, failure: true };
    pub const SUCCESS: Self = Self { success: true, failure: false };
    pub const FAILURE: Self = Self { success: false, failure: true };
    /// The branch runs for ever.
    pub const NEVER: Self = Self { success: false, failure: false };

    pub fn allows(self, outcome: Outcome) -> bool {
        match outcome {
            Outcome::Success => self.success,
            Outcome::Failure => self.failure,
        }
    }

    pub fn or(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self { success: self.success || other.success, failure: self.failure || other.failure }
    }

    /// The verb for a way to finish that these have and `allowed` lacks, for a message.
    pub fn beyond(self, allowed: Self) -> Option<&'static str> {
        if self.success && !allowed.success {
            Some("succeed")
        } else if self.failure && !allowed.failure {
            Some("fail")
        } else {
            None
        }
    }
}

impl From<Outcome> for Outcomes {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Success => Self::SUCCESS,
            Outcome::Failure => Self::FAILURE,
        }
    }
}
