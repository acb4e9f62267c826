"""Quotewire's contracts: messages, result formats and topics. Needs only pydantic."""
