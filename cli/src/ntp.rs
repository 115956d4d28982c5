//! Asking a time server.

use std::{net::ToSocketAddrs, time::Duration};

/// How far `server`, a host with or without a port, is ahead of this clock. Blocks for a while.
pub fn offset_ms(server: &str) -> Result<f64, String> {
    let mut addresses = server
        .to_socket_addrs()
        .or_else(|_| (server, 123).to_socket_addrs())
        .map_err(|error| error.to_string())?;
    let address = addresses.next().ok_or("it has no address")?;
    let mut client = rsntp::SntpClient::new();
    client.set_timeout(Duration::from_secs(1));
    if address.is_ipv6() {
        client.set_bind_address((std::net::Ipv6Addr::UNSPECIFIED, 0).into());
    }
    // A delay on one leg reads as an offset, so the quickest exchange is the truest.
    let mut replies = vec![client.synchronize(address).map_err(|error| error.to_string())?];
    while replies.len() < 3
        && replies.iter().all(|reply| reply.round_trip_delay().as_secs_f64() > 0.04)
    {
        let Ok(reply) = client.synchronize(address) else { break };
        replies.push(reply);
    }
    replies.sort_by(|a, b| {
        a.round_trip_delay().as_secs_f64().total_cmp(&b.round_trip_delay().as_secs_f64())
    });
    Ok(replies[0].clock_offset().as_secs_f64() * 1e3)
}
