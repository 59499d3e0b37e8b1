---
# present or absent.
carryover{{suffix}}_state: present

# Whether to replace a newer version with this one.
carryover{{suffix}}_allow_downgrade: "{{allowsDowngrade}}"
