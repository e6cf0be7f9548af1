"""From mentions to a register: grouping, links to authority lists, and the exports of both."""
