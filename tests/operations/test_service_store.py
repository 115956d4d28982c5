"""`tickmint serve` as a store: its clients, its tokens and its failover."""

import contextlib
import http.client
import http.server
import itertools
import json
import random
import socket
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig.command import tickmint
from rig.expect import assert_distinct, blocks, fails
from rig.process import certify, eventually, free_port
from rig.proxy import Proxy
from rig.service import TOKEN, Pair, Service
from tickmint import Hlc, OrderNumbers, Segments, Snowflake, TickmintError
from tickmint.testing import BuiltInStore, check_store

WEB = "the-token-of-the-web-shop"
MAX_MARK = 2**63 - 1
SETTINGS = f"""
origins = ["https://Shop.example:443/"]

[tokens.web]
secret = "{WEB}"
names = ["web"]
max_count = 500
"""


@pytest.fixture
def service(folder):
    (folder / "settings.toml").write_text(SETTINGS)
    arguments = "--store", "ids.db", "--config", "settings.toml", "--names", "*"
    with Service(folder, *arguments, TICKMINT_TOKEN=TOKEN) as service:
        yield service


def marks(store="ids.db"):
    lines = tickmint("store", "show", "--store", store).splitlines()
    return dict(line.split("\t") for line in lines if "\t" in line)


def post(service, *operations, token=TOKEN, version=1, **options):
    body = json.dumps({"version": version, "operations": operations})
    return service.ask("/v1/store", "POST", token, body, **options)


def test_clients_share_their_names_with_the_service_and_with_the_stores_own_clients(service):
    for store in service.url(), "ids.db":
        assert Hlc(store=service.url()).now() < Hlc(store=store, clock=lambda: 0).now()
    ids = [int(each) for each in service.ask("/v1/segments/default?count=1500")[1]["ids"]]
    for store in service.url(), "ids.db", service.url():
        ids += Segments(store=store).next_ids(1500)
    assert_distinct(ids)


def test_a_generator_that_the_service_has_only_by_default_fixes_no_layout(service):
    Snowflake(store=service.url(), layout="js-safe").next_id()
    OrderNumbers(store=service.url(), format="{YYMMDDHH}{serial:10}{luhn}").next_number()
    service.restart(clean=True)
    assert service.ask("/health")[1]["status"] == "ok"
    assert service.ask("/v1/snowflake/default")[1]["error"]["code"] == "config_mismatch"


def test_the_variable_and_the_commands_take_the_url(service, monkeypatch):
    monkeypatch.setenv("TICKMINT_STORE", service.url(WEB))
    assert Segments(name="web").next_id() == 1
    check_store(BuiltInStore(service.url(WEB)))
    first = tickmint("next", "--name", "web").strip()
    assert socket.gethostname()[:8] in tickmint(
        "inspect", first, "--name", "web", "--store", service.url(WEB)
    )
    before = marks()
    report = tickmint("doctor", "--name", "web")
    assert f"http://127.0.0.1:{service.port}/ answers" in report
    assert "a new generator named web would issue" in report
    assert "may not use the name default" in tickmint("doctor", status=1)
    for command in ["advance"], ["floor", "web=900000"]:
        assert "behind" in tickmint("store", *command, status=2 + (command[0] == "floor"))
    assert marks() == before
    assert marks(service.url()) == before


def test_a_token_has_its_names_and_its_cap(service):
    Segments(store=service.url(), name="payments").next_id()
    before, store = marks(), BuiltInStore(service.url(WEB))
    with fails("invalid_config", "may not use the name payments"):
        Segments(store=service.url(WEB), name="payments").next_id()
    for key in "alarm/store", "fence/time", "seam/time", "segment/payments", "fence/segment/web":
        with pytest.raises(TickmintError, match=r"no client|may not use|only by the margin"):
            store.reserve(key, 0, 1 << 40, MAX_MARK)
    with fails("invalid_config", "may take 500 at once"):
        store.reserve("segment/web", 1, 501, MAX_MARK)
    assert marks() == before
    assert Segments(store=service.url(WEB), name="web").next_ids(5000) == list(range(1, 5001))
    assert service.ask("/v1/segments/default", token=WEB)[0] == 401
    assert 'token="web",result="refused"} 0' not in service.ask("/metrics")[1]
    assert "token 'web' refused" in (service.folder / "log").read_text()


def test_a_backfill_goes_through_a_limited_token(service):
    options, times = {"store": service.url(WEB), "name": "web"}, [1_600_000_000_000] * 2000
    with Snowflake(**options).backfill() as past:
        assert_distinct(list(past.ids_at(times)))
    assert_distinct(list(OrderNumbers(**options).next_numbers_at(times, business=1, region=0)))


def test_a_generator_with_a_wrong_name_does_not_hold_up_the_others_of_its_process(service):
    def draw(name):
        with contextlib.suppress(TickmintError):
            return Segments(store=service.url(WEB), name=name).next_id()

    with ThreadPoolExecutor(40) as threads:
        drawn = list(threads.map(draw, ["web", "other"] * 20))
    assert drawn[1::2] == [None] * 20
    assert_distinct([each for each in drawn[::2] if each])
    assert None not in drawn[::2]


@pytest.mark.parametrize("text", ["", "[segments.default]", f"token = '{TOKEN}'", "names = []"])
def test_a_service_is_no_store_unless_its_settings_ask_for_that(text, folder):
    (folder / "settings.toml").write_text(text)
    with Service(folder, "--store", "ids.db", "--config", "settings.toml") as service:
        assert service.ask("/v1/segments/default")[0] == 200
        assert post(service, {"look": []})[0] == 404
        with fails("store_unavailable", "--store-only, or with --names"):
            Segments(store=service.url()).next_id()


@pytest.mark.parametrize("names", [[], ["c"]])
def test_the_services_own_token_reaches_only_the_names_that_it_is_given(names, folder):
    (folder / "settings.toml").write_text(f"names = {names}" * len(names) + SETTINGS)
    arguments = "--store", "ids.db", "--config", "settings.toml", "--segments", "a"
    with Service(folder, *arguments, TICKMINT_TOKEN=TOKEN) as service:
        for name in names:
            assert Segments(store=service.url(), name=name).next_id() == 1
        for name in "a", "b", "web":
            with fails("invalid_config", f"may not use the name {name}"):
                Segments(store=service.url(), name=name).next_id()


def test_a_wild_clock_is_refused_and_spoils_nothing(service):
    ahead = {"name": "web", "clock": lambda: time.time() * 1000 + 86_400_000}
    with fails("invalid_config", "correct this machine's clock"):
        Snowflake(store=service.url(WEB), **ahead).next_id()
    assert not [key for key in marks() if key.startswith("snowflake/")]


def test_a_wrong_token_fails_for_good_and_no_token_is_shown(service):
    wrong = "hunter2-hunter2-hunter2"
    ids = Segments(store=service.url(wrong), timeout_ms=600_000)
    with fails("store_unavailable", "missing or wrong") as caught:
        ids.next_id()
    assert not caught.value.retryable
    shown = [repr(caught.value), repr(ids), repr(ids.health())]
    for url in (
        f"http://{wrong}@127.0.0.1:{free_port()}",
        f"http://:{wrong}@127.0.0.1:port",
        f"http://:{wrong} é@127.0.0.1:{service.port}",
        f"http://:{wrong}/x@127.0.0.1:{service.port}",
        f"https://:{wrong}@",
    ):
        with pytest.raises(TickmintError) as caught:
            Segments(store=url, timeout_ms=300).next_id()
        shown.append(repr(caught.value))
    shown.append(tickmint("doctor", "--store", service.url(wrong), status=1))
    refused = tickmint("next", "--store", service.url(wrong), status=3)
    assert "before the host, between : and @" in refused
    shown += [refused, (service.folder / "log").read_text(), service.ask("/metrics")[1]]
    assert not [text for text in shown for token in ("hunter2", TOKEN, WEB) if token in text]


def test_a_request_carries_several_operations_and_each_has_its_own_result(service):
    def reserve(key):
        return {"reserve": {"key": key, "floor": "1", "count": "5", "limit": str(MAX_MARK)}}

    own, other = reserve("segment/web"), reserve("segment/other")
    status, body = post(service, own, other, {"look": ["segment/web"]}, own, token=WEB)
    first, refused, look, second = body["results"]
    assert (status, first, second) == (200, {"mark": "0"}, {"mark": "6"})
    assert (refused["error"]["code"], refused["error"]["retryable"]) == ("invalid_config", False)
    assert look == {
        "marks": ["11"],
        "cap": "500",
        "unix_ms": pytest.approx(time.time() * 1e3, 1e-7),
    }


def test_the_manuals_request_gets_the_manuals_reply(service):
    request, reply = map(json.loads, blocks("service-store.md", "The protocol", "json"))
    found = service.ask("/v1/store", "POST", body=json.dumps(request))[1]
    assert found["results"][0] == reply["results"][0]
    assert found["results"][1].keys() == reply["results"][1].keys()


def test_a_bad_request_gets_a_4xx_and_changes_no_key(service):
    before, look = marks(), {"look": []}
    number = {"reserve": {"key": "segment/a", "floor": 1, "count": 1, "limit": 9}}
    assert "version 1" in post(service, look, version=2)[1]["error"]["message"]
    for operations in [], [number], [{"delete": ["a"]}], [look] * 257, [{"look": ["a"] * 4097}]:
        assert post(service, *operations)[0] == 400
    listing = {"list": "zone/"}
    assert post(service, listing, token=WEB)[0] == 200
    assert "only operation" in post(service, listing, listing, token=WEB)[1]["error"]["message"]
    assert service.ask("/v1/store", "POST", body="[" * 9000)[0] == 400
    assert service.ask("/v1/store", "POST", headers={"Content-Length": "999999"})[0] == 413
    assert service.ask("/v1/store")[0] == 405
    assert post(service, look, token=None)[0] == 401
    assert marks() == before


def test_only_the_pages_of_the_given_origins_are_let_in(service, folder):
    def preflight(origin):
        with contextlib.closing(service.connect()) as connection:
            connection.request("OPTIONS", "/v1/store", headers={"Origin": origin})
            reply = connection.getresponse()
            return reply.status, reply.headers["Access-Control-Allow-Origin"]

    assert preflight("https://shop.example") == (200, "https://shop.example")
    assert preflight("https://shop.example.test") == (403, None)
    with Service(folder / "open", "--store", "ids.db", "--store-only") as anonymous:
        page = {"Origin": "https://shop.example"}
        assert post(anonymous, {"look": []}, token=None, headers=page)[0] == 403
        assert post(anonymous, {"look": []}, token=None)[0] == 200


@pytest.mark.parametrize(
    ("arguments", "text", "cause"),
    [
        ([], f"[tokens.a]\nsecret = '{WEB}'", "tokens.a: give the names"),
        ([], "[tokens.a]\nsecret = 'short'\nnames = []", "16 characters"),
        ([], f"[tokens.a]\nsecret_env = '{WEB}'\nnames = []", "is not set"),
        ([], f"[tokens.a]\nsecret = '{WEB}'\nnames = ['Web']", "'Web' is not a name"),
        ([], f"[tokens.a]\nsecret = '{WEB}'\nnames = []\ncap = 5", "no setting 'cap'"),
        (["--token", WEB], SETTINGS, "the same secret"),
        (["--allow-anonymous"], SETTINGS, "past the limits"),
        (["--store-only", "--segments", "a"], "", "name none"),
        (["--origins", "shop.example"], "", "SCHEME://HOST"),
        (["--origins", "https://shop.example"], "", "origins are for a store"),
        ([], "max_count = 0", "max_count is 0"),
    ],
)
def test_bad_settings_stop_the_start(arguments, text, cause, folder):
    (folder / "settings.toml").write_text(text)
    message = tickmint(
        "serve", "--store", "ids.db", "--config", "settings.toml", *arguments, status=2
    )
    assert cause in message
    assert WEB not in message


def test_the_manuals_settings_work(folder):
    (folder / "settings.toml").write_text(blocks("service-store.md", "Tokens", "toml")[0])
    arguments = "--store", "ids.db", "--config", "settings.toml"
    with Service(folder, *arguments, WEB_TOKEN=WEB, FLEET_TOKEN=TOKEN) as service:
        assert Segments(store=service.url(WEB), name="carts").next_id() == 1
        assert Segments(store=service.url(), name="anything").next_id() == 1
        assert service.ask("/metrics", token=None)[0] == 401


def test_a_store_in_memory_is_not_served(folder):
    assert "a file or a server" in tickmint("serve", "--store", "memory:", "--store-only", status=2)
    with Service(folder, "--store", "memory:") as service, fails("store_unavailable", "no store"):
        Segments(store=service.url()).next_id()


def test_a_call_fails_over_within_its_timeout(servers, folder):
    """The first instance is dead, silent, or cut off from the store."""
    server = servers("postgres")
    name = server.new_store()
    with (
        Proxy(server.port) as link,
        Service(folder / "a", "--store", server.url(name, port=link.port), "--store-only") as cut,
        Service(folder / "b", "--store", server.url(name), "--store-only") as good,
        socket.create_server(("127.0.0.1", 0)) as silent,
    ):
        link.mode = "black hole"
        ids = []
        for port in free_port(), silent.getsockname()[1], cut.port:
            generator = Segments(store=f"http://127.0.0.1:{port},127.0.0.1:{good.port}")
            ids += generator.next_ids(3000)
            assert generator.stats()["reservation_failures"] == 0
        assert_distinct(ids)
        assert eventually(lambda: cut.ask("/health")[0] == 503)
        assert good.ask("/health")[1]["status"] == "ok"
        link.mode = "pass"
        assert eventually(lambda: cut.ask("/health")[0] == 200)


def test_instances_that_are_slower_than_their_share_of_the_timeout_still_serve(service):
    def answer_late():
        client = slow.accept()[0]
        with client, socket.create_connection(("127.0.0.1", service.port)) as behind:
            time.sleep(2)
            for source, sink in itertools.cycle([(client, behind), (behind, client)]):
                if not (data := source.recv(65536)):
                    return
                sink.sendall(data)

    with contextlib.ExitStack() as stack:
        slow, *silent = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(20)
        ]
        hosts = ",".join(f"127.0.0.1:{each.getsockname()[1]}" for each in (slow, *silent))
        threading.Thread(target=answer_late, daemon=True).start()
        # Each of the twenty has 1.35 s of the 30 that this store allows.
        assert BuiltInStore(f"http://:{TOKEN}@{hosts}").reserve("check/slow", 0, 1, 9) == 0


def test_the_contract_holds_with_an_instance_killed_before_each_reservation(folder):
    class Harried:
        def reserve(self, *reservation):
            # The threads of the last check go on with the one instance that is up.
            if reservation[0].endswith("/race"):
                with lock:
                    pair.instances[0].kill()
                return store.reserve(*reservation)
            victim = next(victims)
            victim.kill()
            mark = store.reserve(*reservation)
            victim.start()
            return mark

    lock = threading.Lock()
    with Pair(folder, folder / "ids.db") as pair:
        store, victims = BuiltInStore(pair.url), itertools.cycle(pair.instances)
        check_store(Harried())


def test_no_range_is_granted_twice_while_instances_are_killed_in_mid_request(servers, folder):
    def reserve(seed):
        starts, pick = [], random.Random(seed)
        while pair.kills < 8:
            key = f"check/race/{pick.randrange(3)}"
            starts.append((key, store.reserve(key, 0, 1, MAX_MARK)))
        return starts

    server = servers("postgres")
    with Pair(folder, server.url(server.new_store())) as pair, ThreadPoolExecutor() as threads:
        store = BuiltInStore(pair.url)
        with pair.killed_in_turn():
            starts = [start for each in threads.map(reserve, range(4)) for start in each]
    assert len(starts) > 50
    assert_distinct(starts)


def test_instances_on_different_stores_stop_a_client_that_moves_between_them(folder):
    with (
        Service(folder / "a", "--store", "ids.db", "--store-only") as first,
        Service(folder / "b", "--store", "ids.db", "--store-only") as second,
    ):
        ids = Segments(store=f"http://127.0.0.1:{first.port},127.0.0.1:{second.port}")
        ids.next_ids(5000)
        first.kill()
        with fails("store_regressed", "all instances have one store"):
            ids.next_ids(50_000)


def test_https_is_verified_and_a_path_is_kept(service):
    class Front(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            assert (self.path, self.headers["Host"]) == ("/ids/v1/store", f"localhost:{port}")
            body = self.rfile.read(int(self.headers["Content-Length"]))
            token = self.headers["Authorization"].split()[1]
            status, reply = service.ask("/v1/store", "POST", token, body)
            self.send_response(status)
            self.send_header("Content-Length", len(text := json.dumps(reply).encode()))
            self.end_headers()
            self.wfile.write(text)

    certify(service.folder)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("server.pem", "server.key")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Front) as front:
        front.socket, port = context.wrap_socket(front.socket, server_side=True), front.server_port
        threading.Thread(target=front.serve_forever, daemon=True).start()
        url = f"https://:{TOKEN}@localhost:{port}/ids/"
        assert Segments(store=f"{url}?sslrootcert=ca.pem").next_id() == 1
        by_address = url.replace("localhost", "127.0.0.1")
        for wrong in url, f"{url}?sslrootcert=other.pem", f"{by_address}?sslrootcert=ca.pem":
            with fails("store_unavailable", "certificate") as caught:
                Segments(store=wrong).next_id()
            assert not caught.value.retryable
        front.shutdown()
    with fails("invalid_config", "https://"):
        Segments(store=f"{service.url()}?sslmode=require")
