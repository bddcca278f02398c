//! The outbound guard: workflows and webhooks reach public addresses, and the private ones that are allowed.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, LazyLock};

use http_acl::HttpAcl;
use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use superstep_workflow::Failure;
use url::{Host, Url};

#[derive(Clone)]
pub struct Guard(Arc<[Rule]>);

enum Rule {
    Network(IpNet),
    Name(String),
    /// Begins with a period.
    Suffix(String),
}

impl Rule {
    fn parse(entry: &str) -> Option<Self> {
        if let Ok(network) = entry.parse::<IpNet>().or_else(|_| entry.parse::<IpAddr>().map(IpNet::from)) {
            return Some(Self::Network(network));
        }
        let below = entry.strip_prefix("*.");
        Some(match Host::parse(below.unwrap_or(entry).trim_end_matches('.')).ok()? {
            Host::Domain(name) if name.contains('*') => return None,
            Host::Domain(name) if below.is_some() => Self::Suffix(format!(".{name}")),
            Host::Domain(name) => Self::Name(name),
            Host::Ipv4(address) => Self::Network(IpAddr::from(address).into()),
            Host::Ipv6(address) => Self::Network(IpAddr::from(address).into()),
        })
    }
}

impl Guard {
    pub fn new(allow_hosts: &[String]) -> Result<Self, String> {
        let entries = allow_hosts.iter().map(|entry| entry.trim()).filter(|entry| !entry.is_empty());
        let rules = entries.map(|entry| {
            Rule::parse(entry).ok_or_else(|| {
                format!(
                    "STUDIO_ALLOW_HOSTS holds `{entry}`; write a host name, `*.suffix`, an address or a network such \
                     as 10.0.0.0/8, without a scheme or a port"
                )
            })
        });
        rules.collect::<Result<_, _>>().map(Self)
    }

    /// An address in a URL never reaches the resolver, so every URL, a redirect's too, must pass here first.
    pub fn check(&self, url: &Url) -> Result<(), Failure> {
        let allowed = match url.host() {
            Some(Host::Ipv4(address)) => self.allows_address(address.into()),
            Some(Host::Ipv6(address)) => self.allows_address(address.into()),
            Some(Host::Domain(name)) if name.trim_end_matches('.').rsplit('.').next() == Some("localhost") => {
                self.allows_name(name) || self.allows_address([127, 0, 0, 1].into())
            }
            Some(Host::Domain(_)) => true,
            None => false,
        };
        if allowed { Ok(()) } else { Err(refusal(url.host_str().unwrap_or_default())) }
    }

    fn allows_name(&self, name: &str) -> bool {
        let name = name.trim_end_matches('.');
        self.0.iter().any(|rule| match rule {
            Rule::Name(allowed) => name == allowed,
            Rule::Suffix(suffix) => name.ends_with(suffix),
            Rule::Network(_) => false,
        })
    }

    fn allows_address(&self, address: IpAddr) -> bool {
        static PUBLIC: LazyLock<HttpAcl> = LazyLock::new(|| HttpAcl::builder().ip_acl_default(true).build());
        let address = address.to_canonical();
        (PUBLIC.is_ip_allowed(&address).is_allowed() && !address.is_multicast())
            || self.0.iter().any(|rule| matches!(rule, Rule::Network(network) if network.contains(&address)))
    }
}

/// The client connects to exactly the addresses that were checked, so a name cannot change its answer in between.
impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.clone();
        Box::pin(async move {
            let name = name.as_str();
            let named = guard.allows_name(name);
            let found = tokio::net::lookup_host((name, 0)).await?;
            let allowed: Vec<SocketAddr> = found.filter(|found| named || guard.allows_address(found.ip())).collect();
            if allowed.is_empty() { Err(refusal(name).into()) } else { Ok(Box::new(allowed.into_iter()) as Addrs) }
        })
    }
}

fn refusal(host: &str) -> Failure {
    let message = format!("`{host}` is not a public address; to call it, add it to STUDIO_ALLOW_HOSTS on the server");
    Failure::new("HostNotAllowed", message)
}
