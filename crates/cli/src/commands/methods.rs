use anyhow::Result;
use clap::Args;
use mlc::{Method, Origin};
use serde_json::{Value, json};

use crate::files::{print, print_json};

const EXAMPLES: &str = "\
Examples:
  mlc methods
  mlc methods ucefl";

/// List each method, its settings and their defaults
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Methods {
    /// Show only these
    #[arg(value_name = "NAME")]
    methods: Vec<Method>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Methods {
    pub(crate) fn run(self) -> Result<()> {
        let methods = if self.methods.is_empty() { Method::all() } else { self.methods };
        if self.json {
            print_json(&methods.iter().map(to_json).collect::<Value>())
        } else {
            print(methods.iter().map(to_text).collect::<Vec<_>>().join("\n"))
        }
    }
}

fn to_json(method: &Method) -> Value {
    let info = method.info();
    let settings = method.settings().into_iter();
    let settings = settings.map(|s| json!({ "key": s.key, "default": s.value, "help": s.help }));
    json!({
        "name": info.name,
        "title": info.title,
        "summary": info.summary,
        "origin": origin(info.origin),
        "transductive": info.transductive,
        "uses_unknown": info.uses_unknown,
        "settings": settings.collect::<Value>(),
    })
}

fn to_text(method: &Method) -> String {
    let info = method.info();
    let traits = [
        (info.name == Method::default().name(), "the default"),
        (true, origin(info.origin)),
        (info.uses_unknown, "learns around unknown cells"),
        (info.transductive, "scores depend on the rest of the file"),
    ];
    let traits: Vec<&str> = traits.iter().filter(|(holds, _)| *holds).map(|t| t.1).collect();
    let mut text = format!("{} ({})\n  {}\n", info.name, traits.join("; "), info.summary);

    let settings = method.settings();
    let width = settings.iter().map(|s| s.key.len() + 1 + s.value.len()).max().unwrap_or(0);
    for setting in settings {
        let assignment = format!("{}={}", setting.key, setting.value);
        text += &format!("    {assignment:width$}  {}\n", setting.help);
    }
    text
}

fn origin(origin: Origin) -> &'static str {
    match origin {
        Origin::Paper => "published",
        Origin::Reconstruction => "reconstruction",
        Origin::Ours => "ours",
    }
}
