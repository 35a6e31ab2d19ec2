"""Matchers for contact details, license plates and QR codes."""
