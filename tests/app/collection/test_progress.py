"""The researcher's page."""

import pandas as pd
import pytest

import phonate
from phonate.app.collection.balance import balance_of
from phonate.app.collection.progress import progress_of
from phonate.app.collection.roster import Roster
from tests.app.collection.studies import RESEARCHER, SILENCE, Study, voice


def page(study):
    response = study.client.get("/api/progress", headers={"Authorization": f"Bearer {RESEARCHER}"})
    return response.raise_for_status().text


def test_it_counts_visits_refusals_and_who_is_overdue(study):
    assert "Nobody is invited" in page(study)
    study.phone("late").visit()
    stuck = study.phone("stuck").begin(parkinsons="no")
    for _ in range(3):
        stuck.send(SILENCE)
    study.phone("absent"), study.phone("left").visit().call("DELETE")
    study.wait(days=8)
    study.phone("new").visit()
    study.wait(days=4)
    progress = progress_of(Roster(study.store))
    assert [(one.name, one.finished, one.open, one.overdue, one.missed) for one in progress.visits] == [
        ("baseline", 2, 0, 1, 1),
        ("week 1", 0, 0, 2, 0),
        ("month 3", 0, 0, 0, 0),
    ]
    overdue = [(one.person.name, one.standing.overdue_days) for one in progress.overdue]
    assert overdue == [("absent", 5), ("late", 2), ("stuck", 2)]
    refused = {
        name: (one.attempts, dict(one.by_reason), one.takes_lost) for name, one in progress.refusals.items()
    }
    assert refused == {"parkinsons: no": (3, {("vowel", "no-voice"): 3}, 1), "parkinsons: yes": (4, {}, 0)}
    assert [one.name for one in progress.withdrawn] == ["left"]
    assert "3 (100%)" in page(study)


def test_a_roster_that_is_kept_agrees_with_a_new_one_after_every_kind_of_change(study):
    kept, phone = Roster(study.store), study.phone()
    changes = [
        phone.begin,
        lambda: phone.send(SILENCE),
        phone.visit,
        lambda: study.wait(days=11),
        lambda: phonate.revoke(study.folder, "P1"),
        lambda: phonate.withdraw(study.folder, "P1"),
        lambda: study.phone(renew=True).begin(age=30).send(SILENCE),
        lambda: study.phone("P2"),
    ]
    for change in changes:
        before = kept.everyone()
        change()
        assert before != kept.everyone() == Roster(study.store).everyone()


def test_a_phones_text_stays_text_in_the_page_and_the_tables(study):
    phone, device = study.phone().begin(), '=A1,"<img src=x>'
    phone.send(voice(), phone.label(device=device, browser="@SUM(1)"))
    assert "<img" not in page(study) and "&lt;img" in page(study)
    assert study.table("attempts")[["device", "browser"]].to_numpy().tolist() == [[f"'{device}", "'@SUM(1)"]]
    cohort = phonate.read_cohort(study.folder / "cohort.csv", target="parkinsons")
    assert cohort.covariates["device"].values[0].casefold() == device.casefold()


def test_a_groups_label_stays_text_in_the_list_of_everyone(tmp_path):
    study = Study(tmp_path, ('groups = "parkinsons"', ""))
    study.phone(group="<img src=x>")
    assert '<th scope="row">P1</th><td>&lt;img src=x&gt;</td><td>0</td><td>no consent yet</td>' in page(study)


def test_balance_names_what_differs_and_whom_to_invite():
    alike = pd.DataFrame(
        {"group": ["PD"] * 6 + ["HC"] * 6, "age": [60, 64, 68, 72, 76, 80] * 2, "sex": ["male", "female"] * 6}
    ).assign(device="iPhone")
    assert balance_of(alike).is_judged and balance_of(alike).advice == []
    cases = alike["group"] == "PD"
    unlike = alike.assign(age=alike["age"] + 9 * cases, device=["Android"] * 3 + ["iPhone"] * 9)
    balance = balance_of(unlike)
    assert [group.mean_age for group in balance.groups] == pytest.approx([70, 79])
    age, device = balance.advice
    assert "“PD” is 9 years older" in age and "Invite older people to “HC”" in age
    assert "100% of the group “HC” and 50% of “PD”" in device
    assert not balance_of(unlike[2:]).is_judged
