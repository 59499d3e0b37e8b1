---
- name: Roll out {{title}}
  hosts: all
  become: true
  gather_facts: false
  roles:
    - carryover{{suffix}}
