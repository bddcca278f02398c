//! What can be known about a template without rendering it.

use std::collections::BTreeSet;

use minijinja::machinery::{Instruction, get_compiled_template};
use minijinja::{Error, ErrorKind};

use super::{describe, environment::ENVIRONMENT};

#[derive(Clone, Copy)]
pub(crate) enum Snippet<'a> {
    Template(&'a str),
    Expression(&'a str),
}

/// The names that a snippet reads, each with the member that it takes from them, if any.
pub(crate) type Uses = BTreeSet<(String, Option<String>)>;

impl Snippet<'_> {
    /// Fails on bad syntax and on unknown filters and tests.
    pub(crate) fn analyse(self) -> Result<Uses, String> {
        let source = match self {
            Self::Template(source) => source.to_owned(),
            Self::Expression(source) if source.trim_start().starts_with("{{") => {
                return Err("this is a bare expression: leave out the `{{ }}`".into());
            }
            Self::Expression(source) => {
                ENVIRONMENT.compile_expression(source).map_err(|error| describe(&error))?;
                format!("{{{{ {source} }}}}")
            }
        };
        let environment: &minijinja::Environment = &ENVIRONMENT;
        let template = environment.template_from_str(&source).map_err(|error| describe(&error))?;
        let instructions = &get_compiled_template(&template).instructions;
        let instructions: Vec<_> = (0..).map_while(|index| instructions.get(index)).collect();
        instructions.iter().try_for_each(|instruction| require_known(instruction))?;

        let is_global = |name: &str| environment.globals().any(|(global, _)| global == name);
        let free: BTreeSet<_> = template.undeclared_variables(false).into_iter().filter(|n| !is_global(n)).collect();
        let uses = instructions.iter().enumerate().filter_map(|(index, instruction)| {
            let Instruction::Lookup(name) = instruction else { return None };
            let member = match &instructions[index + 1..] {
                [Instruction::GetAttr(member), ..] => Some(member.to_string()),
                [Instruction::LoadConst(key), Instruction::GetItem, ..] => key.as_str().map(String::from),
                _ => None,
            };
            Some((name.to_string(), member))
        });
        Ok(uses.filter(|(name, _)| free.contains(name)).chain(free.iter().map(|name| (name.clone(), None))).collect())
    }
}

/// An environment does not list its filters and tests, so each is called without arguments to see if it exists.
fn require_known(instruction: &Instruction) -> Result<(), String> {
    let is = |kind: ErrorKind, error: Option<Error>| error.is_some_and(|error| error.kind() == kind);
    let mut state = ENVIRONMENT.empty_state();
    match instruction {
        Instruction::ApplyFilter(name, ..) if is(ErrorKind::UnknownFilter, state.apply_filter(name, &[]).err()) => {
            Err(format!("unknown filter `{name}`"))
        }
        Instruction::PerformTest(name, ..) if is(ErrorKind::UnknownTest, state.perform_test(name, &[]).err()) => {
            Err(format!("unknown test `{name}`"))
        }
        Instruction::Include(_) | Instruction::LoadBlocks => Err("a template cannot include or extend another".into()),
        _ => Ok(()),
    }
}
