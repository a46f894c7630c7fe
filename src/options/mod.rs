//! Each option that fills a [`Spec`], declared once in `catalogue`. The command line, the workbench's menus, the
//! config, the printed command and [`Spec::check`] all read those declarations.

mod catalogue;
mod command;
mod declaration;
mod given;
mod overrides;

pub(crate) use catalogue::{MEMORY_FLAG, NO_COMPARE_FLAG, all, declaration};
pub use command::{command, command_line, flag, quoted_path, remedy_flags};
pub(crate) use declaration::{Declaration, Section, Takes};
pub(crate) use given::{Given, whole_number};
pub(crate) use overrides::Overrides;

use crate::Result;
use crate::error::refuse;
use crate::spec::Spec;

impl Spec {
    /// Refuses a value outside its range and choices that exclude each other, as the command line would.
    pub fn check(&self) -> Result<()> {
        for option in all().filter(|option| option.is_set(self)) {
            if let Err(expected) = (option.set)(&mut Self::default(), &(option.get)(self)) {
                refuse!(Usage, [option.setting, ": {expected}"]);
            }
            if let Some(rival) = option.rivals().find(|rival| rival.is_set(self)) {
                refuse!(Usage, [option.setting, " and ", rival.setting, " cannot be combined; choose one"]);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::setting::Setting;
    use crate::spec::{Metric, Select};

    #[test]
    fn each_setting_is_declared_once_and_none_is_set_by_default() {
        assert!(all().map(|option| option.setting as usize).eq(0..Setting::Memory as usize));
        assert!(!all().any(|option| option.is_set(&Spec::default())));
    }

    #[test]
    fn a_spec_made_in_code_is_checked_like_a_command_line() {
        let refusal = |spec: Spec| spec.check().unwrap_err().to_string();
        let plain = Spec::default;
        assert_eq!(Spec { folds: Some(50), lambda: vec![0.0, 1e9], ..plain() }.check(), Ok(()));
        assert_eq!(
            refusal(Spec { folds: Some(51), ..plain() }),
            "--folds: expected a whole number from 2 to 50"
        );
        for lambda in [-1.0, 2e9, f64::NAN] {
            assert!(refusal(Spec { lambda: vec![lambda], ..plain() }).starts_with("--lambda"));
        }
        assert!(refusal(Spec { metric: Metric::Recall(80.0), ..plain() }).starts_with("--metric"));
        assert!(refusal(Spec { pca: Some(2), select: Some(Select::Auto), ..plain() }).contains("combined"));
    }
}
