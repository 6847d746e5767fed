//! The flags of `serve`.

use std::net::SocketAddr;

use browserlab_remote::{Options, Quotas};
use clap::{Args, value_parser};

/// Other users of a machine can read a command line, but not this.
const TOKEN_VARIABLE: &str = "BROWSERLAB_TOKEN";

#[derive(Args)]
pub(crate) struct ServeArguments {
    /// Where to listen; any address but loopback needs --token
    #[arg(long, value_name = "ADDR:PORT", default_value = "127.0.0.1:8790", value_parser = address)]
    listen: SocketAddr,
    /// What a client has to know [default: $BROWSERLAB_TOKEN]
    #[arg(long, value_name = "TEXT")]
    token: Option<String>,
    /// Let pages of this origin connect, as those on loopback may; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// Answer to this name too; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Clients at one time
    #[arg(long, value_name = "N", default_value_t = Quotas::DEFAULT.clients, value_parser = value_parser!(u32).range(1..=4096))]
    max_clients: u32,
    /// A client's memory, of which a software driver takes about 130
    #[arg(long, value_name = "MIB", default_value_t = Quotas::DEFAULT.memory_mib, value_parser = value_parser!(u32).range(1..))]
    max_memory_mib: u32,
    /// The width or height of a client's canvas
    #[arg(long, value_name = "PX", default_value_t = Quotas::DEFAULT.side, value_parser = value_parser!(u32).range(1..=8192))]
    max_side: u32,
    /// One message from a client
    #[arg(long, value_name = "MIB", default_value_t = Quotas::DEFAULT.message_mib, value_parser = value_parser!(u32).range(1..=1024))]
    max_message_mib: u32,
    /// What a client may send in a second before it has to wait
    #[arg(long, value_name = "MIB", default_value_t = Quotas::DEFAULT.rate_mib, value_parser = value_parser!(u32).range(1..))]
    max_rate_mib: u32,
}

impl ServeArguments {
    pub(crate) fn options(self) -> Options {
        let mut options = Options {
            listen: self.listen,
            token: self.token.or_else(|| std::env::var(TOKEN_VARIABLE).ok()),
            origins: self.allow_origin,
            hosts: self.allow_host,
            ..Options::default()
        };
        let quotas = &mut options.quotas;
        (quotas.clients, quotas.memory_mib, quotas.side) =
            (self.max_clients, self.max_memory_mib, self.max_side);
        (quotas.message_mib, quotas.rate_mib) = (self.max_message_mib, self.max_rate_mib);
        options
    }
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let numeric = text.trim().to_ascii_lowercase().replacen("localhost:", "127.0.0.1:", 1);
    numeric
        .parse()
        .map_err(|_| "expected an address and a port, such as 127.0.0.1:8790 or [::1]:8790")
}
