pub mod check;
pub mod import;
pub mod run;
pub mod serve;
pub mod token;
pub mod user;
