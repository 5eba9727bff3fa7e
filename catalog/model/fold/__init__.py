"""From sightings to intervals. The result depends only on which sightings exist, never on their arrival."""
