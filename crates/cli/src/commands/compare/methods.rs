//! Which methods to compare, with which settings.

use anyhow::Result;
use clap::Args;
use mlc::Method;

use crate::exit::usage;
use crate::options::Assignment;

#[derive(Args)]
pub(super) struct MethodArgs {
    /// The methods, or `all`; `mlc methods` lists them
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        default_value = "kcefl,ucefl,ml-knn,br"
    )]
    methods: Vec<String>,

    /// Change a method's setting; a key given again adds a column with that value
    #[arg(long, value_name = "METHOD.KEY=VALUE")]
    set: Vec<Assignment>,
}

/// One setting of one method, with the values to try.
struct Sweep<'a> {
    method: &'static str,
    key: &'a str,
    values: Vec<&'a str>,
}

impl MethodArgs {
    pub(super) fn methods(&self) -> Result<Vec<Method>> {
        let mut methods = Vec::new();
        for name in &self.methods {
            match name.as_str() {
                "all" => methods.extend(Method::all()),
                name => methods.push(name.parse().map_err(usage)?),
            }
        }
        self.sweeps()?.iter().try_fold(methods, |methods, sweep| sweep.expand(methods))
    }

    fn sweeps(&self) -> Result<Vec<Sweep<'_>>> {
        let mut sweeps: Vec<Sweep<'_>> = Vec::new();
        for Assignment { key, value } in &self.set {
            let Some((method, key)) = key.split_once('.') else {
                return Err(usage(format_args!("name the method too: --set METHOD.{key}={value}")));
            };
            let method = method.parse::<Method>().map_err(usage)?.name();
            match sweeps.iter_mut().find(|sweep| (sweep.method, sweep.key) == (method, key)) {
                Some(sweep) => sweep.values.push(value),
                None => sweeps.push(Sweep { method, key, values: vec![value] }),
            }
        }
        Ok(sweeps)
    }
}

impl Sweep<'_> {
    /// Replaces each entry of the swept method with one per value.
    fn expand(&self, methods: Vec<Method>) -> Result<Vec<Method>> {
        if methods.iter().all(|method| method.name() != self.method) {
            return Err(usage(format_args!(
                "--set names `{}`, but --methods does not",
                self.method
            )));
        }
        let mut expanded = Vec::new();
        for method in methods {
            if method.name() != self.method {
                expanded.push(method);
                continue;
            }
            for value in &self.values {
                let mut variant = method.clone();
                variant.set(self.key, value).map_err(usage)?;
                expanded.push(variant);
            }
        }
        Ok(expanded)
    }
}
