//! PostgreSQL, also behind a pooler in transaction mode.

use std::{
    future::poll_fn,
    sync::{Arc, Mutex},
};

use tickmint_core::{Reservation, Result};
use tokio::task::JoinHandle;
use tokio_postgres::{
    AsyncMessage, Client, Config, SimpleQueryMessage,
    config::{ChannelBinding, SslMode},
    error::SqlState,
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    Fault, Link, Outcome,
    sql::{self, MARKS, Rows, SegmentTable, Tables},
    tls::{Mode, Tls},
    url::{Host, Url, fault},
};
use crate::fork::lock;

/// It holds whatever the server, database or role has as defaults.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on; \
    SET LOCAL client_min_messages = warning; SET LOCAL lock_timeout = '2s'";

pub(super) struct Settings {
    config: Config,
    tls: Tls,
    schema: String,
    shared: Option<SegmentTable>,
}

pub(super) struct Postgres {
    client: Client,
    task: JoinHandle<()>,
    /// The server's latest warning.
    warning: Arc<Mutex<Option<String>>>,
    tables: Tables,
}

impl From<tokio_postgres::Error> for Fault {
    fn from(error: tokio_postgres::Error) -> Self {
        // Authorisation, a missing database or schema, and privileges. pgbouncer has one code for all.
        let refused = error.as_db_error().is_some_and(|refusal| {
            ["28", "3D", "3F", "42501"].iter().any(|class| refusal.code().code().starts_with(class))
                || (*refusal.code() == SqlState::PROTOCOL_VIOLATION
                    && refusal.message().contains("authentication failed"))
        });
        let text = error.to_string();
        Self::of(
            &error,
            refused || ["invalid configuration", "authentication error"].contains(&text.as_str()),
        )
    }
}

impl Postgres {
    async fn query(&self, sql: &str) -> Outcome<Rows> {
        let row = |message| match message {
            SimpleQueryMessage::Row(row) => {
                Some((0..row.len()).map(|index| row.get(index).unwrap_or("").into()).collect())
            }
            _ => None,
        };
        Ok(self.client.simple_query(sql).await?.into_iter().filter_map(row).collect())
    }

    async fn transact(&self, sql: &str) -> Outcome<Rows> {
        *lock(&self.warning) = None;
        let rows = self.query(&format!("{BEGIN}; {sql}; COMMIT")).await?;
        // A commit whose wait for the standby is cancelled succeeds, with only a warning.
        lock(&self.warning).take().map_or(Ok(rows), |warning| Err(Fault::Passing(warning)))
    }

    /// Whether the table exists. Fails if a crash would empty it.
    async fn has_table(&self, table: &str) -> Outcome<bool> {
        let sql = format!(
            "SELECT relpersistence = 'p' AND relkind = 'r' FROM pg_class WHERE oid = to_regclass('{table}')"
        );
        match self.query(&sql).await?.first() {
            Some(row) if row[0] != "t" => Err(Fault::Unsafe(format!(
                "{table} is not an ordinary, logged table; use ALTER TABLE … SET LOGGED"
            ))),
            row => Ok(row.is_some()),
        }
    }

    async fn prepare(&self) -> Outcome<()> {
        let sql = "SELECT current_setting('transaction_read_only'), current_setting('fsync')";
        match self.query(sql).await?.concat().as_slice() {
            [read_only, _] if read_only == "on" => {
                return Err(Fault::Passing("it is a standby, or read-only".into()));
            }
            [_, fsync] if fsync == "on" => {}
            _ => return Err(Fault::Unsafe("fsync is off; set fsync = on".into())),
        }
        let marks = &self.tables.marks;
        if !self.has_table(marks).await? {
            let columns =
                r#"name text COLLATE "C" PRIMARY KEY, mark bigint NOT NULL CHECK (mark >= 0)"#;
            // Of clients that race here, all but one may fail.
            if let Err(fault) =
                self.query(&format!("CREATE TABLE IF NOT EXISTS {marks} ({columns})")).await
                && !self.has_table(marks).await?
            {
                return Err(sql::cannot_create(fault));
            }
        }
        match &self.tables.shared {
            Some((shared, table, _)) if !self.has_table(table).await? => {
                Err(sql::no_such_table(shared))
            }
            _ => Ok(()),
        }
    }
}

impl Link for Postgres {
    type Settings = Settings;
    const NAME: &str = "postgres";

    fn settings(url: &mut Url) -> Result<Settings> {
        url.default_port(5432)?;
        let (mut config, tls) = (Config::new(), Tls::new(url, Mode::Prefer)?);
        // The default would be the user's name, and so another store for each role.
        let database = url
            .take(&["dbname", "database"])
            .or(Some(url.path.clone()).filter(|path| !path.is_empty()));
        config
            .dbname(database.ok_or_else(|| fault("needs a database, as in postgres://host/app"))?);
        config.application_name("tickmint").ssl_mode(match tls.mode {
            Mode::Off => SslMode::Disable,
            Mode::Prefer => SslMode::Prefer,
            _ => SslMode::Require,
        });
        url.user.as_ref().map(|user| config.user(user));
        url.password.as_ref().map(|password| config.password(password));
        let options = url.take(&["options"]);
        options.as_ref().map(|options| config.options(options));
        if url.take(&["channelbinding"]).as_deref() == Some("require") {
            config.channel_binding(ChannelBinding::Require);
        }
        // For the same reason, the role's search path has no say.
        let schemas = url
            .take(&["schema", "currentschema", "searchpath"])
            .or_else(|| Some(options?.split_once("search_path=")?.1.split(' ').next()?.into()));
        let schema = schemas.as_deref().and_then(|list| list.split(',').next()).unwrap_or("public");
        sql::check_identifier("schema", schema)?;
        Ok(Settings { config, tls, schema: schema.into(), shared: SegmentTable::new(url)? })
    }

    fn place(settings: &Settings) -> String {
        let schema = Some(&settings.schema).filter(|schema| *schema != "public");
        let schema = schema.map(|schema| format!("?schema={schema}")).unwrap_or_default();
        format!("{}{schema}", settings.config.get_dbname().unwrap_or(""))
    }

    fn segment_table(settings: &Settings) -> Option<&str> {
        Some(&settings.shared.as_ref()?.description)
    }

    async fn connect(settings: &Settings, _url: &Url, host: &Host) -> Outcome<Self> {
        let mut config = settings.config.clone();
        let tls = MakeRustlsConnect::new(settings.tls.client_config()?);
        let (client, mut connection) = config.host(&host.name).port(host.port).connect(tls).await?;
        let warning = Arc::new(Mutex::new(None));
        let latest = warning.clone();
        let task = tokio::spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| connection.poll_message(context)).await
            {
                if let AsyncMessage::Notice(notice) = message {
                    *lock(&latest) = Some(notice.message().into());
                }
            }
        });
        let quoted = |table: &str| format!(r#""{}"."{table}""#, settings.schema);
        let shared = settings
            .shared
            .as_ref()
            .map(|shared| (shared.clone(), quoted(&shared.name), String::new()));
        let tables =
            Tables { marks: quoted(MARKS), shared, on_conflict: "ON CONFLICT (name) DO NOTHING" };
        let link = Self { client, task, warning, tables };
        link.prepare().await?;
        Ok(link)
    }

    async fn reserve(&mut self, reservation: &Reservation) -> Outcome<u64> {
        self.tables.old_mark(reservation, &self.transact(&self.tables.reserve(reservation)).await?)
    }

    async fn list(&mut self, prefix: &str) -> Outcome<Vec<(String, u64)>> {
        sql::listed(self.transact(&self.tables.list(prefix)).await?)
    }

    async fn delete(&mut self, keys: &[String]) -> Outcome<()> {
        self.transact(&self.tables.delete(keys)).await.map(drop)
    }

    async fn close(self) {
        drop(self.client);
        let _ = self.task.await;
    }
}
