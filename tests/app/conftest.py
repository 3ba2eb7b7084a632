import subprocess
import tarfile
from dataclasses import replace

import numpy as np
import pytest
from filelock import FileLock

import phonate
from phonate.app import runtime
from phonate.app.export import export_site
from phonate.graph.names import FEATURES
from phonate.methods.classifiers.logistic import ShrunkLogistic
from phonate.methods.export.converters import to_onnx
from phonate.methods.fusion.severity import SeverityRule
from phonate.model.card import Severity
from phonate.model.model import Model
from tests.app.driving import chromium_in_a_quiet_room, hosted, served

AXE_VERSION = "4.14.1"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium_in_a_quiet_room(tmp_path_factory.mktemp("microphone")) as launched:
        yield launched


@pytest.fixture(scope="session")
def fit(voices_table):
    def fitted(method, rate=None, **cohort):
        cohort = phonate.read_cohort(voices_table, **{"target": "parkinsons"} | cohort)
        return phonate.run_study(cohort, method, folds=2, repeats=1, rate=rate, jobs=1).model

    return fitted


@pytest.fixture(scope="session")
def model(fit):
    return fit("auto")


@pytest.fixture(scope="session")
def mfcc_model(fit):
    return fit("mfcc-logistic")


@pytest.fixture(scope="session")
def mood_model(fit):
    return fit("auto+severity", target="depressed")


@pytest.fixture(scope="session")
def with_band(mood_model):
    """A severity rule with a threshold of 10, whose voice decides between the two totals given."""
    random = np.random.default_rng(0)
    totals = np.arange(40) % 20
    rows = np.column_stack([random.normal(size=(40, len(FEATURES))), totals])
    rule = SeverityRule(ShrunkLogistic()).fit(rows, totals > 10)

    def model(low, high):
        rule.low_, rule.high_ = float(low), float(high)
        card = replace(mood_model.card, severity=Severity("gds_total", 2, 26))
        return Model(card, to_onnx(rule))

    return model


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.phonate"
    model.save(path)
    return path


@pytest.fixture(scope="session")
def recordings(voices_table):
    return sorted(voices_table.parent.rglob("*.flac"))


@pytest.fixture(scope="session")
def voice(model, recordings):
    """The recording of the most typical person in the model's cohort."""
    voices = [phonate.load_audio(path) for path in recordings]
    distance = model.card.input_limits.timbre.distance
    return min(voices, key=lambda audio: distance(phonate.extract(audio, "timbre").to_numpy()))


@pytest.fixture(scope="session")
def npm(pytestconfig):
    """Fetches a package once, and returns its folder. The archive lies beside it."""
    cache = pytestconfig.cache.mkdir("npm")

    def package(name, version):
        folder = cache / f"{name}-{version}"
        with FileLock(cache / "lock"):
            if not folder.exists():
                subprocess.run(["npm", "pack", "--silent", f"{name}@{version}"], cwd=cache, check=True)
                with tarfile.open(f"{folder}.tgz") as archive:
                    wanted = [
                        one for one in archive if one.name.endswith((*runtime.FILES.values(), "axe.min.js"))
                    ]
                    for member in wanted:
                        content = archive.extractfile(member).read()
                        folder.mkdir(exist_ok=True)
                        (folder / member.name.rpartition("/")[2]).write_bytes(content)
        return folder

    return package


@pytest.fixture(scope="session")
def runtime_folder(npm):
    return npm("onnxruntime-web", runtime.VERSION)


@pytest.fixture(scope="session")
def violations(npm):
    """What axe finds wrong with a visit's screen, up to level AAA, and any button too small for a tremor."""
    source = (npm("axe-core", AXE_VERSION) / "axe.min.js").read_text()
    audit = """async () => {
        const rules = { "color-contrast-enhanced": { enabled: true }, "target-size": { enabled: true } };
        const { violations } = await axe.run({ rules, preload: false });
        const small = [...document.querySelectorAll("main :is(button, a, summary, input)")]
            .filter((target) => Math.min(target.offsetWidth, target.offsetHeight) < 60);
        const wide = document.documentElement.scrollWidth > visualViewport.width + 1 ? ["too wide"] : [];
        const broken = violations.map((one) => `${one.id}: ${one.nodes[0].html}`);
        return [...broken, ...small.map((one) => one.outerHTML), ...wide];
    }"""

    def found(visit):
        if not visit.page.evaluate("'axe' in window"):
            visit.page.evaluate(source)
        return visit.page.evaluate(audit)

    return found


@pytest.fixture(scope="session")
def server_link(model_file):
    with served(model_file) as server:
        yield server.link


@pytest.fixture(scope="session")
def publish(runtime_folder, tmp_path_factory):
    """Exports a model into a folder of its own on one static host, and returns its link."""
    root = tmp_path_factory.mktemp("sites")
    with hosted(root) as address:

        def link(model, **options):
            folder = root / f"site{len(list(root.iterdir()))}"
            export_site(model, folder, runtime=runtime_folder, publish_training_rows=True, **options)
            return f"{address}{folder.name}/"

        yield link


@pytest.fixture(scope="session")
def export_link(publish, model):
    return publish(model)
