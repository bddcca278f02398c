use superstep_workflow::Value;
use unicode_width::UnicodeWidthStr;

use super::{INDENT, LINE_WIDTH, text};

/// An expression. It stands on one line if it fits, otherwise with a line for each member.
#[derive(Clone)]
pub(crate) enum Py {
    Code(String),
    Text(String),
    /// Members between brackets, each after its label, such as `key=`.
    Group {
        open: String,
        members: Vec<(String, Py)>,
        close: char,
    },
}

impl Py {
    pub(crate) fn code(code: impl ToString) -> Self {
        Self::Code(code.to_string())
    }

    pub(crate) fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    /// A call without arguments so far.
    pub(crate) fn call(function: impl std::fmt::Display) -> Self {
        Self::Group { open: format!("{function}("), members: Vec::new(), close: ')' }
    }

    pub(crate) fn subscript(name: &str, members: impl IntoIterator<Item = Py>) -> Self {
        Self::Group { open: format!("{name}["), members: Vec::new(), close: ']' }.args(members)
    }

    pub(crate) fn list(members: impl IntoIterator<Item = Py>) -> Self {
        Self::subscript("", members)
    }

    pub(crate) fn dict<K: AsRef<str>>(entries: impl IntoIterator<Item = (K, Py)>) -> Self {
        entries.into_iter().fold(Self::merged([]), |dict, (key, value)| dict.entry(key.as_ref(), value))
    }

    /// Adds an entry to a dict.
    pub(crate) fn entry(self, key: &str, value: Py) -> Self {
        self.labelled(&format!("{}: ", text::literal(key)), value)
    }

    /// A dict of the entries of others.
    pub(crate) fn merged(dicts: impl IntoIterator<Item = Py>) -> Self {
        Self::Group {
            open: "{".into(),
            members: dicts.into_iter().map(|dict| ("**".into(), dict)).collect(),
            close: '}',
        }
    }

    pub(crate) fn awaited(mut self) -> Self {
        if let Self::Group { open, .. } = &mut self {
            open.insert_str(0, "await ");
        }
        self
    }

    pub(crate) fn value(value: &Value) -> Self {
        Self::tree(value, &mut Self::text)
    }

    /// A JSON value with `string` in place of each of its strings.
    pub(crate) fn tree(value: &Value, string: &mut dyn FnMut(&str) -> Py) -> Self {
        match value {
            Value::Null => Self::code("None"),
            Value::Bool(flag) => Self::code(if *flag { "True" } else { "False" }),
            Value::Number(number) => Self::code(number.to_string().replace("e+", "e")),
            Value::Text(text) => string(text),
            Value::List(items) => Self::list(items.iter().map(|item| Self::tree(item, string))),
            Value::Map(members) => Self::dict(members.iter().map(|(key, member)| (key, Self::tree(member, string)))),
        }
    }

    pub(crate) fn arg(self, value: Py) -> Self {
        self.labelled("", value)
    }

    pub(crate) fn args(self, values: impl IntoIterator<Item = Py>) -> Self {
        values.into_iter().fold(self, Self::arg)
    }

    /// Adds a keyword argument, if there is a value.
    pub(crate) fn named(self, name: &str, value: impl Into<Option<Py>>) -> Self {
        value.into().into_iter().fold(self, |call, value| call.labelled(&format!("{name}="), value))
    }

    /// Panics unless this is a group.
    pub(crate) fn labelled(mut self, label: &str, value: Py) -> Self {
        let Self::Group { members, .. } = &mut self else { panic!("only a group has members") };
        members.push((label.into(), value));
        self
    }

    fn flat(&self) -> String {
        match self {
            Self::Code(code) => code.clone(),
            Self::Text(text) => text::literal(text),
            Self::Group { open, members, close } => {
                let members: Vec<_> = members.iter().map(|(label, value)| format!("{label}{}", value.flat())).collect();
                format!("{open}{}{close}", members.join(", "))
            }
        }
    }

    /// Adds the lines of the expression, between `before` and `after`.
    pub(super) fn lay_out(&self, depth: usize, before: &str, after: &str, lines: &mut Vec<String>) {
        let margin = INDENT.repeat(depth);
        let flat = self.flat();
        let whole = format!("{margin}{before}{flat}{after}");
        match self {
            _ if whole.width() <= LINE_WIDTH => lines.push(whole),
            Self::Group { open, members, close } if !members.is_empty() => {
                lines.push(format!("{margin}{before}{open}"));
                members.iter().for_each(|(label, value)| value.lay_out(depth + 1, label, ",", lines));
                lines.push(format!("{margin}{close}{after}"));
            }
            Self::Text(text) if before.is_empty() => {
                let pieces = text::pieces(text, LINE_WIDTH.saturating_sub(margin.len() + after.len()));
                lines.extend(pieces.iter().map(|piece| format!("{margin}{piece}")));
                lines.last_mut().into_iter().for_each(|last| last.push_str(after));
            }
            Self::Text(text) if !text.is_empty() && margin.len() + INDENT.len() + flat.width() > LINE_WIDTH => {
                lines.push(format!("{margin}{before}("));
                self.lay_out(depth + 1, "", "", lines);
                lines.push(format!("{margin}){after}"));
            }
            _ => lines.push(whole),
        }
    }
}
