//! Public IDs and TypeIDs.

use tickmint::{PublicId, driver::guard};
use tickmint_core::use_camel_case;

use crate::{
    error::Result,
    plain::address_of,
    uuids::{RawUuid, joined},
};

#[derive(uniffi::Object)]
pub struct RawPublicId(pub(crate) PublicId);

#[uniffi::export]
impl RawPublicId {
    #[uniffi::constructor]
    fn new(prefix: String, key: Option<String>, old_keys: Vec<String>) -> Result<Self> {
        use_camel_case();
        let (plain, old_keys) = (PublicId::new(&prefix)?, old_keys.iter().map(String::as_str));
        Ok(Self(match key {
            Some(key) => plain.with_keys(&key, &Vec::from_iter(old_keys))?,
            None => plain,
        }))
    }

    fn address(&self) -> i64 {
        address_of(self)
    }

    fn summary(&self) -> String {
        format!("{:?}", self.0)
    }

    fn encode(&self, id: i64) -> Result<String> {
        Ok(self.0.encode(id)?)
    }

    fn decode(&self, text: String) -> Result<i64> {
        Ok(self.0.decode(&text)?)
    }

    fn check(&self, text: String) -> Result<String> {
        Ok(self.0.check(&text)?)
    }

    fn accepts(&self, text: String) -> bool {
        guard(|| self.0.is_valid(&text)).unwrap_or(false)
    }

    fn encode_uuid(&self, high: i64, low: i64) -> Result<String> {
        Ok(self.0.encode_uuid(joined(high, low))?)
    }

    fn decode_uuid(&self, text: String) -> Result<RawUuid> {
        Ok(self.0.decode_uuid(&text)?.into())
    }
}

#[uniffi::export]
fn read_prefix(text: String) -> String {
    PublicId::prefix_of(&text).into()
}
