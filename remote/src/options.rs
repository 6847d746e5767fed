use std::net::{Ipv4Addr, SocketAddr};

/// Where a server listens, and whom it serves.
#[derive(Debug, Clone)]
pub struct Options {
    /// Any address but loopback needs a `token`.
    pub listen: SocketAddr,
    /// What a client has to know.
    pub token: Option<String>,
    /// Those that may connect beside loopback's, such as `https://example.org`.
    pub origins: Vec<String>,
    /// The names that it answers to, beside loopback's and those of `origins`.
    pub hosts: Vec<String>,
    /// What its clients may take.
    pub quotas: Quotas,
    /// Is told why each client has ended.
    pub log: fn(&str),
}

impl Default for Options {
    /// A free port on loopback.
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            token: None,
            origins: Vec::new(),
            hosts: Vec::new(),
            quotas: Quotas::DEFAULT,
            log: |_| {},
        }
    }
}

/// How many clients there may be, and what each may take.
#[derive(Debug, Clone, Copy)]
pub struct Quotas {
    /// At one time.
    pub clients: u32,
    /// For its two processes, and again for what it holds on the GPU.
    pub memory_mib: u32,
    /// Of its canvas, in pixels.
    pub side: u32,
    /// For one message.
    pub message_mib: u32,
    /// For the messages of one second. A client that sends more is made to wait.
    pub rate_mib: u32,
}

impl Quotas {
    /// Room for a texture of 4096 px square in one message.
    pub const DEFAULT: Self =
        Self { clients: 16, memory_mib: 1024, side: 4096, message_mib: 65, rate_mib: 64 };

    pub(crate) fn message_bytes(self) -> usize {
        (self.message_mib as usize) << 20
    }
}
