//! Workflows as a LangGraph project that behaves the same. It does no I/O.

mod environment;
mod graph;
mod helpers;
mod manifests;
mod python;
mod readme;
mod tests;

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::RangeInclusive;
use std::sync::Arc;

use flate2::{Compression, write::DeflateEncoder};
use rawzip::{CompressionMethod, ZipArchiveWriter};
use superstep_workflow::{Program, Text};

use crate::environment::Environment;
use crate::python::Names;

#[derive(Debug, Default)]
pub struct Project {
    /// The text of each file, by its path.
    pub files: BTreeMap<String, String>,
    /// Where each workflow is, by its id. Sub-workflows are among them.
    pub graphs: BTreeMap<Text, GraphFile>,
}

#[derive(Debug)]
pub struct GraphFile {
    pub path: String,
    /// The lines of each node's function, counted from 1.
    pub nodes: Vec<(Text, RangeInclusive<usize>)>,
}

/// A workflow and the name of its module in the package `graphs`.
struct Member<'a> {
    program: &'a Program,
    module: String,
}

type Members<'a> = BTreeMap<Text, Member<'a>>;

impl Project {
    /// A project that serves each of `programs` under its id.
    pub fn new(programs: &[Arc<Program>]) -> Self {
        let members = members(programs);
        let (mut project, mut environment) = (Self::default(), Environment::default());
        for (id, member) in &members {
            let graph = graph::write(member, &members, &mut environment);
            let path = format!("graphs/{}.py", member.module);
            project.files.extend(tests::write(member, &graph.result_functions));
            project.files.extend(graph.code_files);
            project.files.insert(path.clone(), graph.source);
            project.graphs.insert(id.clone(), GraphFile { path, nodes: graph.nodes });
        }
        let served: Vec<_> = programs.iter().map(|program| &members[&program.workflow.id]).collect();
        let packages = helpers::add(&mut project.files, &environment);
        let readme = readme::write(&served, &members, &project.files);
        project.files.extend(manifests::write(&served, &packages, &environment));
        project.files.insert("README.md".into(), readme);
        project
    }

    /// The files in a zip archive, below `folder`. The same project gives the same bytes.
    pub fn to_zip(&self, folder: &str) -> Result<Vec<u8>, rawzip::Error> {
        let mut archive = ZipArchiveWriter::new(Vec::new());
        for (path, text) in &self.files {
            let path = format!("{folder}/{path}");
            let file =
                archive.new_file(&path).compression_method(CompressionMethod::DEFLATE).unix_permissions(0o100644);
            let (mut entry, counter) = file.start()?;
            let mut content = counter.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
            content.write_all(text.as_bytes())?;
            let (encoder, descriptor) = content.finish()?;
            encoder.finish()?;
            entry.finish(descriptor)?;
        }
        archive.finish()
    }
}

fn members(programs: &[Arc<Program>]) -> Members<'_> {
    let (mut members, mut modules) = (Members::new(), Names::beside("code"));
    let mut pending: Vec<&Program> = programs.iter().rev().map(|program| &**program).collect();
    while let Some(program) = pending.pop() {
        members.entry(program.workflow.id.clone()).or_insert_with(|| {
            pending.extend(program.workflow.calls().map(|called| &**program.child(called)));
            Member { program, module: modules.fresh(&program.workflow.id, "workflow") }
        });
    }
    members
}
