//! What `check` takes the values of a file for.

use clap::{Args, ValueEnum};
use tickmint::{
    OrderFormat, OrderParser, PublicId, Result, Stamp, TextForm, parse_creditor_reference,
    parse_uuid,
};
use tickmint_core::err;

use super::seen::Value;

#[derive(Clone, Copy, ValueEnum)]
enum KindName {
    /// Order numbers of --format
    #[value(alias = "order")]
    Orders,
    /// IDs, written in --form
    #[value(aliases = ["id", "snowflake", "segments"])]
    Ids,
    /// UUIDs or ULIDs
    #[value(aliases = ["uuid", "uuid7", "ulid"])]
    Uuids,
    /// Public IDs with --prefix. No key is needed
    #[value(alias = "public-id")]
    PublicIds,
    /// TypeIDs with --prefix
    #[value(alias = "typeid")]
    Typeids,
    /// Creditor references, which start with RF
    #[value(alias = "reference")]
    References,
    /// HLC stamps
    #[value(aliases = ["stamp", "hlc"])]
    Stamps,
}

#[derive(Args)]
pub struct Flags {
    /// What the file holds [default: orders, or public-ids with --prefix]
    #[arg(long, value_enum)]
    kind: Option<KindName>,
    /// The template of the numbers. Give it again for each other one that they may have
    #[arg(long, env = "TICKMINT_FORMAT", default_values_t = [OrderFormat::default()])]
    format: Vec<OrderFormat>,
    /// The prefix of public IDs or TypeIDs, such as ord
    #[arg(long)]
    prefix: Option<String>,
    /// How IDs are written: decimal, base36, base62 or base32
    #[arg(long, default_value = "decimal")]
    form: TextForm,
}

pub enum Kind {
    Orders(OrderParser),
    Ids(TextForm),
    Uuids,
    PublicIds(PublicId),
    TypeIds(PublicId),
    References,
    Stamps,
}

impl Kind {
    pub fn new(Flags { kind, format, prefix, form }: Flags) -> Result<Self> {
        Ok(match (kind, prefix.as_deref().map(PublicId::new).transpose()?) {
            (None | Some(KindName::Orders), None) => Self::Orders(OrderParser::new(format)?),
            (None | Some(KindName::PublicIds), Some(public)) => Self::PublicIds(public),
            (Some(KindName::Typeids | KindName::Uuids), Some(public)) => Self::TypeIds(public),
            (Some(KindName::Ids), None) => Self::Ids(form),
            (Some(KindName::Uuids), None) => Self::Uuids,
            (Some(KindName::References), None) => Self::References,
            (Some(KindName::Stamps), None) => Self::Stamps,
            _ => {
                let rule = "public-ids and typeids need --prefix, and the other kinds take none";
                return Err(err!(InvalidArgument, "{rule}"));
            }
        })
    }

    /// Whether `text` is right, where that can be told at less cost than by reading it.
    pub fn is_plainly_valid(&self, text: &str) -> bool {
        matches!(self, Self::Orders(parser) if parser.is_valid(text))
    }

    pub fn read(&self, text: &str) -> Result<Value> {
        Ok(match self {
            Self::Orders(parser) => Value::Text(parser.parse(text)?.text),
            Self::Ids(form) => Value::Number(form.decode(text)?.into()),
            Self::Uuids => Value::Number(parse_uuid(text)?.as_u128()),
            Self::PublicIds(public) => Value::Text(public.check(text)?),
            // The blanks are the file's, so the specification's ban on them does not apply.
            Self::TypeIds(public) => Value::Number(public.decode_uuid(text.trim())?.as_u128()),
            Self::References => Value::Text(parse_creditor_reference(text)?),
            Self::Stamps => Value::Text(Stamp::parse(text)?.to_string()),
        })
    }
}
