"""logman, tracerpt and wevtutil. tests/test_manifests.py has mofcomp."""
import csv
import re
import shlex
import shutil
import xml.etree.ElementTree as ElementTree
from datetime import datetime, timedelta
from html.parser import HTMLParser

import pytest

from support import BUILDS, LIBXLENS, NOTHING_LEFT, ROOT

SHOP_GUID = "{5B0E7C11-3A52-4D6E-9F10-7C2A81D4E6B3}"
DOOR_GUID = "{0D1E6F42-88B7-4C05-A3E9-52F6B09C7D18}"
EVERY_KEYWORD = "0xffffffffffffffff"
SUCCESS = "The command completed successfully.\n"
NOT_FOUND = "\nError:\nData Collector Set was not found.\n"

SALES = ["ServeStart", "Sold", "Sold", "Sold", "ServeStop"]


@pytest.fixture
def files(box):
    shutil.copytree(ROOT / "tests" / "manifests", box.folder, dirs_exist_ok=True)
    return box


@pytest.fixture
def shop(files):
    files.run("xlens", "manifest", "compile", "shop.man")
    for name in ("shop", "till"):
        files.compile(files.folder / f"{name}.c", name, *LIBXLENS)
    shutil.copy(BUILDS["optimised"] / "libxlens.so", files.folder)
    return files


def events(box, trace):
    return [row["event"] for row in box.query("events", trace=trace)]


def parse_query(text):
    """The session's settings, and each provider's name, keywords and level."""
    settings, *providers = (
        dict(re.findall(r"^([\w ]+): +(.*)$", part, re.M)) for part in text.split("Provider:\n")
    )
    return settings, [(each["Name"], each["KeywordsAny"], each["Level"]) for each in providers]


def saved(box, name):
    return parse_query(box.run("logman", "query", name).stdout)


def test_wevtutil_installs_describes_and_removes(files):
    note = files.run("wevtutil", "im", "shop.man", "/rf:C:\\shop.dll", "-mf:/opt/shop").stderr
    assert "are not used" in note
    assert files.run("wevtutil", "ep").stdout == "Corner Shop\nShop-Door\n"

    described = files.run("wevtutil", "gp", "corner shop", "/ge:true", "/GM", "/f:XML").stdout
    provider = ElementTree.fromstring(described)
    assert provider.attrib == {"name": "Corner Shop", "guid": SHOP_GUID.strip("{}").lower()}
    assert provider.find("keywords/keyword").attrib == {
        "name": "Sales",
        "mask": "0x1",
        "message": "Sales & <returns>",
    }
    opcodes = {event.get("symbol"): event.get("opcode") for event in provider.iter("event")}
    assert len(opcodes) == 7 and (opcodes["Counted"], opcodes["Numbers"]) == ("11", "10")
    assert provider.find("events/event").get("channel") == "Shop/Books"

    text = files.run("wevtutil", "get-publisher", SHOP_GUID, "/ge:false").stdout
    assert "    name: Stock\n    mask: 0x2\n" in text
    assert "events:" not in text and "message:" not in text

    assert files.run("wevtutil", "um", "shop.man").stderr == ""
    assert "no provider of shop.man" in files.run("wevtutil", "um", "shop.man").stderr
    assert "`wevtutil ep` lists them" in files.run("wevtutil", "gp", "Shop-Door", status=1).stderr
    assert "no event logs" in files.run("wevtutil", "qe", "System", status=2).stderr


def test_logman_starts_updates_and_stops_a_live_session(shop):
    result = shop.shell(
        f"""
        wevtutil im shop.man
        logman start sales -p "Corner Shop" "(Sales,Stock)" win:Informational -o out \
            -bs 128 -nb 16 32 -max 10 -ft 1 -ets
        logman start SALES -p Shop-Door -ets > twice || echo $? >> twice
        logman query -ets > sessions
        ./shop
        logman update sales -p {SHOP_GUID} 0x800000000000 3 -p Shop-Door -ets
        logman query sales -ets > updated
        ./shop
        logman stop sales -ets
        logman query providers > providers
        logman query providers "corner shop" >> providers
        {NOTHING_LEFT}
        """
    )
    assert result.stdout == f"\n{SUCCESS}" * 3
    assert (shop.folder / "twice").read_text().endswith("already exists.\n1\n")
    assert re.search(r"^sales +Trace +Running$", (shop.folder / "sessions").read_text(), re.M)
    settings, providers = parse_query((shop.folder / "updated").read_text())
    assert settings["Output Location"] == str(shop.folder / "out.etl")
    assert (settings["Buffer Size"], settings["Segment Max Size"]) == ("128", "10 MB")
    # The GUID replaces what was given under the name.
    assert providers == [(SHOP_GUID, "0x800000000000", "3"), ("Shop-Door", EVERY_KEYWORD, "255")]
    assert events(shop, "out.etl") == [*SALES, "Opened", "Windows"]
    listed = " ".join((shop.folder / "providers").read_text().split())
    assert f"Shop-Door {DOOR_GUID} Windows Kernel Trace" in listed
    assert "0x0000000000000001 Sales Sales & <returns>" in listed
    assert shop.run("logman", "stop", "sales", "-ets", status=1).stdout == NOT_FOUND


def test_logman_numbers_the_runs_of_a_saved_collector(shop):
    result = shop.shell(
        """
        wevtutil im shop.man
        logman create trace Daily -p "Corner Shop" Sales -o day.etl
        logman start daily; ./shop; logman query; logman delete daily || logman stop daily
        logman update trace daily -p "Corner Shop" 0x2 5 -f bincirc -max 5
        logman start -n daily; ./shop; logman stop daily
        logman delete daily
        """
    )
    assert re.search(r"^Daily +Trace +Running$", result.stdout, re.M)
    assert "'daily' is running; stop it first" in result.stderr
    assert events(shop, "day_000001.etl") == SALES
    assert events(shop, "day_000002.etl") == ["Counted", "Event0"]
    assert shop.run("logman", "start", "daily", status=1).stdout == NOT_FOUND


def test_logman_changes_and_checks_a_collectors_settings(box):
    def changed(*options):
        box.run("logman", "update", "c", *options)
        settings = saved(box, "c")[0]
        name = settings["Output Location"].removeprefix(f"{box.folder}/")
        return name, settings["File Mode"], settings["Segment Max Size"]

    box.run("logman", "create", "trace", "c", "-p", "Windows Kernel Trace", "(img,cswitch)")
    assert {"LOADER", "CSWITCH"} <= set(saved(box, "c")[0]["Kernel Flags"].split("+"))
    assert changed("-o", "log", "-a", "--max", "5") == ("log.etl", "Append", "5 MB")
    assert changed("--a", "--max") == ("log_000001.etl", "Sequential", "0 MB")
    assert changed("--v")[0] == "log.etl"
    assert re.fullmatch(r"log_\d{8}\.etl", changed("/V", "mmddhhmm")[0])
    for options, cause in [
        ("-f bincirc", "needs a size; add -max MB"),
        ("-bs big", "-bs takes a whole number"),
        ("-rf 1h", "-rf takes [[hh:]mm:]ss"),
        ("-mode Circula", "circular"),
        ("-p Unknown Sales", "no manifest is installed to name its keywords"),
    ]:
        assert cause in box.run("logman", "update", "c", *options.split(), status=2).stderr
    assert "add -y" in box.run("logman", "create", "trace", "c", status=1).stderr


def test_logman_reads_a_list_of_providers(files):
    def create(content, status=0):
        (files.folder / "list").write_bytes(content)
        return files.run("logman", "create", "trace", "c", "-pf", "list", "-y", status=status)

    files.run("xlens", "manifest", "install", "shop.man", "till.mof")
    text = f"""# The shop
        "corner shop" Sales,Stock win:Verbose
        {DOOR_GUID}\t0x10\t4 ; the door

        Till Printer 2
        “Aisle #2” "(1, 4)" "3"
        "Aisle 3"
        Back Room 0XF
    """
    for content in (text.encode(), text.replace("\n", "\r\n").encode("utf-16")):
        create(content)
        assert saved(files, "c")[1] == [
            ("corner shop", "0x3", "5"),
            (DOOR_GUID, "0x10", "4"),
            ("Till", "0x2", "2"),
            ("Aisle #2", "0x5", "3"),
            ("Aisle 3", EVERY_KEYWORD, "255"),
            ("Back Room", "0xf", "255"),
        ]
    for content, cause in [
        (b"Till\nTill,0x1,4\n", "list:2: write PROVIDER [KEYWORDS [LEVEL]]"),
        (b"Till 0x1 4 5\n", "list:1: write PROVIDER [KEYWORDS [LEVEL]]"),
        (b"Till Scales\n", "'Scales' is no mask"),
        (b"# nothing\n", "list names no provider"),
    ]:
        assert cause in create(content, status=2).stderr


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


# The last is a process's name too.
ITEMS = ["=1+1", 'a,"b"\r\nc', "]]>&amp;\x01", "<script>x"]


def check_xml_dump(box, rows):
    dump = ElementTree.parse(box.folder / "dumpfile.xml").getroot()
    assert dump[0].tag == "{http://schemas.microsoft.com/win/2004/08/events/event}Event"
    session, *logged = dump
    assert session.findtext("*/{*}Data[@Name='name']") == "shop"
    assert [event.findtext("*/{*}EventName") for event in logged] == [row["event"] for row in rows]
    sold = logged[1]
    assert sold.find("*/{*}Provider").attrib == {"Name": "Corner Shop", "Guid": SHOP_GUID.lower()}
    header = [
        sold.findtext(f"*/{{*}}{name}") for name in ("EventID", "Version", "Level", "Channel")
    ]
    assert header == ["1", "2", "4", "Shop/Books"]
    assert sold.find("*/{*}Execution").get("ProcessID") == str(rows[1]["pid"])
    assert sold.findtext("*/{*}Message") == 'Sold "café" for 250 ¢??! 100%'
    items = [data.text for data in dump.iterfind("*/*/{*}Data[@Name='item']")]
    assert items[3:] == [item.replace("\x01", "\ufffd") for item in ITEMS] + ["e", "e"]
    closed, _, unknown = logged[-5:-2]
    assert [data.text for data in closed.find("{*}EventData")][:3] == ["0xbeef", "Bo", "Refund"]
    assert closed.findtext("*/{*}EventGuid") == "{c48f2b67-0e93-45a1-8d5c-3b7e6a90f124}"
    assert unknown.findtext("{*}ProcessingErrorData/{*}EventPayload") == "efbe"
    return sold.find("*/{*}TimeCreated").get("SystemTime")


def check_csv_dump(box, rows, sold_at):
    with open(box.folder / "dump.csv", newline="") as file:
        heading, _, *lines = csv.reader(file)
    heading = [name.strip() for name in heading]
    assert len(heading) == 20 and heading[-1] == "User Data"
    names = [line[0].strip() for line in lines]
    assert names == ["Corner Shop"] * (len(rows) - 5) + ["Drawer"] * 2 + ["Till", *names[:2]]
    sold = dict(zip(heading, map(str.strip, lines[1])))
    assert (sold["Event ID"], int(sold["PID"], 16)) == ("1", rows[1]["pid"])
    since_1601 = datetime.fromisoformat(sold_at[:19]) - datetime(1601, 1, 1)
    assert sold["Clock-Time"] == f"{since_1601 // timedelta(seconds=1)}{sold_at[20:27]}"
    assert [value.strip() for value in lines[1][19:]] == ["café", "250", "Cash", "Bag|Receipt"]
    assert [line[19] for line in lines[-9:-5]] == ["'=1+1", *ITEMS[1:]]


def test_tracerpt_writes_dumps_a_summary_and_reports(shop):
    shutil.copy(shop.folder / "shop", shop.folder / ITEMS[-1])
    shop.shell(
        f"""
        logman start shop -p "Corner Shop" -p Till -ets
        {shlex.join([f"./{ITEMS[-1]}", *ITEMS])}
        ./till
        logman stop shop -ets
        logman start "NT Kernel Logger" -p "Windows Kernel Trace" "(process,img)" -o kernel -ets
        logman stop "NT Kernel Logger" -ets
        """
    )
    tracerpt = ["tracerpt", "shop.etl", "-import", "shop.man", "till.mof"]
    rows = shop.json("query", "shop.etl", "events", "--manifest=shop.man", "--manifest=till.mof")
    assert len(rows) == 18
    assert shop.run(*tracerpt).stdout.endswith(SUCCESS)
    shop.run(*tracerpt, "-o", "dump.csv", "-of", "csv", "-report", "-y")
    check_csv_dump(shop, rows, check_xml_dump(shop, rows))

    summary = (shop.folder / "summary.txt").read_text()
    assert "Total Events  Processed 19\nTotal Events  Lost      0\n" in summary
    assert re.search(r"^\| +9 +Corner Shop +Sold +Info +2 +\{5b0e", summary, re.M)

    report = ElementTree.parse(shop.folder / "workload.xml")
    assert report.findtext("Table[@name='Regions']/Item/Data[@name='region']") == "Serve"
    assert report.findtext("Table[@name='Events']/Item/Data[@name='count']") == "9"
    assert report.findtext("Table[@name='Events by process']/Item/Data") == ITEMS[-1]

    # With an output on standard output, nothing else goes there.
    text = shop.run(*tracerpt, "-l", "kernel.etl", "-report", "-", "-f", "HTML", "-summary").stdout
    page = Page(text)
    assert text.endswith("</html>\n") and ITEMS[-1] in page.texts and "script" not in page.tags
    summary = (shop.folder / "summary.txt").read_text()
    assert "\tshop.etl\n\tkernel.etl\n" in summary
    assert "image_load" in summary and "Sold" in summary

    for options, cause in [
        ("-o shop.etl", "shop.etl is an input"),
        ("-o new.xml -summary ./till.mof", "./till.mof is an input"),
        ("-o new.xml -report new.xml", "new.xml is another output"),
        ("-of EVTX", "Linux has no event logs"),
    ]:
        assert cause in shop.run(*tracerpt, *options.split(), status=2).stderr
    assert not (shop.folder / "new.xml").exists()
