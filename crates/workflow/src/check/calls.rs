//! Calls of sub-workflows.

use std::sync::Arc;

use super::{Library, Report, places, unknown};
use crate::format::Action;
use crate::{Program, Workflow};

pub(super) fn check(workflow: &Arc<Workflow>, library: Library, report: &mut Report) {
    let find =
        |id: &str| if *workflow.id == *id { Some(workflow.clone()) } else { library(id) }.map(|found| (found, 0));
    for place in places(workflow) {
        let Action::Workflow(call) = &place.node.action else { continue };
        let child = match Program::link(&call.workflow, &find) {
            Ok(child) => child,
            Err(message) => {
                report.error(&place.path.at("workflow"), message);
                continue;
            }
        };
        for field in call.input.iter().flat_map(|input| input.keys()).filter(|field| !child.is_input(field)) {
            let inputs = child.workflow.state.keys().filter(|field| child.is_input(field));
            report.key_error(&place.path.at("input").at(field), unknown("input field", field, inputs));
        }
    }
}
