from phonate.report.numbers import number, percent


def test_a_share_has_the_same_digits_as_a_percentage_and_as_a_decimal():
    for share in (thousandths / 1000 for thousandths in range(100, 991)):
        assert percent(share) == number(share).removeprefix("0.") + "%"
