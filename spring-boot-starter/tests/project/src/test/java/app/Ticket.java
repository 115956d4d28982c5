package app;

import dev.tickmint.spring.GeneratedOrderNumber;
import dev.tickmint.spring.SegmentId;
import dev.tickmint.spring.ValidOrderNumber;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.PrePersist;

@Entity
class Ticket {
  @Id
  @SegmentId("tickets")
  public Integer id;

  @GeneratedOrderNumber(fields = {"business=2", "region"})
  @ValidOrderNumber
  public String number;

  public Integer region;

  @ManyToOne(cascade = CascadeType.PERSIST)
  public Purchase purchase;

  @PrePersist
  void chooseRegion() {
    region = region == null ? 77 : region;
  }
}
