---
- name: Roll out Carryover
  hosts: all
  become: true
  gather_facts: false
  roles:
    - carryover
