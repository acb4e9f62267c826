"""A stand-in model for examples/obligations: one sound item, one wrong sum, one invented quote."""

PAYMENT = "The Customer shall pay EUR 1,450 within 14 days of each inspection."


def obligation(quote, *, amount=None):
    fields = {"party": "Customer", "duty": "Pay", "category": "payment", "is_prohibition": False}
    return {"quotes": [quote], "fields": fields | {"amount": amount, "conditions": ["in time"]}}


def reading_the_contract(request):
    invented = obligation("The Workshop must fit used brake parts.")
    return {"items": [obligation(PAYMENT, amount=1450), obligation(PAYMENT, amount=450), invented]}
