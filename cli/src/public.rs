//! The flags of public IDs.

use clap::Args;
use tickmint::{PublicId, Result};

#[derive(Args)]
pub struct Keys {
    /// 64 hexadecimal digits that scramble public IDs. The environment keeps it out of the process list
    #[arg(long, env = "TICKMINT_PUBLIC_ID_KEY", hide_env_values = true)]
    key: Option<String>,
    /// The keys that were used before it, with commas between them
    #[arg(long, env = "TICKMINT_PUBLIC_ID_OLD_KEYS", hide_env_values = true)]
    #[arg(value_delimiter = ',', requires = "key")]
    old_keys: Vec<String>,
}

impl Keys {
    pub fn are_given(&self) -> bool {
        self.key.is_some()
    }

    pub fn public_id(&self, prefix: &str) -> Result<PublicId> {
        let public = PublicId::new(prefix)?;
        match &self.key {
            Some(key) => {
                public.with_keys(key, &Vec::from_iter(self.old_keys.iter().map(String::as_str)))
            }
            None => Ok(public),
        }
    }
}
